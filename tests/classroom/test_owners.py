"""Who is who, from week to week and on a roster."""

import pytest

from arena.classroom.owners import link_to_roster, on_roster, recognise
from arena.classroom.register import Register, RosterRow, Student
from arena.submissions.course_sites import SiteName

ROSTER = [
    RosterRow("One, Student", "1", other_ids=("s1@example.org",)),
    RosterRow("Élève Deux", "2"),
    RosterRow("Same Name", "3"),
    RosterRow("Same Name", "4", other_ids=("Participant 94",)),
]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ([("moodle", "91", "STUDENT ONE"), ("moodle", "92", "Eleve Deux")], ["1", "2"]),
        ([("canvas", "1", "onestudent"), ("canvas", "2", "deuxlve")], ["1", "2"]),
        ([("canvas", "4", "namesame"), ("canvas", "3", "namesame")], ["4", "3"]),
        ([("moodle", "93", "Same Name")], [None]),
        ([("moodle", "93", "Same Name"), ("moodle", "94", "Same Name")], ["3", "4"]),
        ([("moodle", "94", "Participant")], ["4"]),
        ([("moodle", "91", "Student One"), ("moodle", "2", "A Guest")], ["1", None]),
        ([("", "", "s1"), ("", "", "eleve_deux_final"), ("", "", "003")], ["1", "2", "3"]),
    ],
)
def test_on_the_roster(names, ids):
    names = [SiteName(*name) for name in names]
    found = on_roster(names, ROSTER)
    assert [found[name].id if name in found else None for name in names] == ids


def weeks(*downloads, site="moodle", roster=()):
    """For each download, each entry's student by order of first appearance; None if in doubt."""
    register, numbers = Register(roster=list(roster)), []
    for download in downloads:
        names = [SiteName(site, str(number), name) for number, name in download.items()]
        found = recognise(dict.fromkeys(names, ""), register).students
        known = register.students
        link_to_roster(known, roster)
        numbers.append([known.index(found[name]) if name in found else None for name in names])
    return numbers[1:]


def test_the_class_is_the_roster_in_its_order_and_then_the_others():
    guest, second = (
        Student(name=name, bot=name, seen_as=[SiteName("", "", name)]) for name in ("guest", "002")
    )
    everyone = link_to_roster([guest, second], ROSTER)
    assert [(one.id, one.bot) for one in everyone] == [
        ("1", ""),
        ("2", "002"),
        ("3", ""),
        ("4", ""),
        ("", "guest"),
    ]


def test_the_same_assignment_again():
    first = {1: "Amber Heron", 2: "Same", 3: "Same"}
    assert weeks(first, {3: "Same", 4: "Same", 1: "Amber Heron Otter"}) == [[2, 3, 0]]


def test_an_earlier_id_under_another_name_is_not_the_earlier_student():
    assert weeks({1: "Amber Heron"}, {1: "Team Blue"}) == [[1]]


def test_a_namesake_who_comes_later_replaces_nobody():
    assert weeks({1: "A", 2: "Same"}, {1: "A", 3: "Same"}) == [[0, 2]]
    assert weeks({2: "same"}, {3: "same"}, site="canvas") == [[1]]


def test_a_new_assignment_has_new_ids():
    downloads = {1: "A", 2: "B"}, {11: "A"}, {11: "A", 12: "B", 13: "C"}
    assert weeks(*downloads) == [[0], [0, 1, 2]]


def test_namesakes_with_new_ids_are_not_guessed_at():
    first, second = {1: "Same", 2: "Same"}, {12: "Same", 11: "Same"}
    assert weeks(first, second) == [[None, None]]
    roster = [
        RosterRow("Same", "a", other_ids=("1", "11")),
        RosterRow("Same", "b", other_ids=("2", "12")),
    ]
    assert weeks(first, second, roster=roster) == [[1, 0]]


def test_blind_marking_ends():
    assert weeks({1: "Participant", 2: "Participant"}, {2: "B", 1: "A"}) == [[1, 0]]


def test_blind_marking_with_new_ids_needs_a_roster():
    first, second = {1: "A", 2: "B"}, {12: "Participant"}
    assert weeks(first, second) == [[None]]
    assert weeks(first, second, roster=[RosterRow("A", "11"), RosterRow("B", "12")]) == [[1]]
