from datetime import UTC, datetime, time

import pytest

from arena import UsageError
from arena.config.moments import read_moment


@pytest.mark.parametrize(
    "text", ["1 Mar 2027", "March 1, 2027", "2027-03-01", "2027/3/1", "1.3.2027", "1st March 2027"]
)
def test_a_day_lasts_to_its_end(text):
    assert read_moment(text) == datetime.combine(datetime(2027, 3, 1), time.max).astimezone()


@pytest.mark.parametrize(
    "text",
    ["2027-03-01T18:00+02:00", "2027-03-01t16:00z", "1 Mar 2027 4pm UTC", "1 mar 2027 18:00 GMT+2"],
)
def test_zones(text):
    assert read_moment(text) == datetime(2027, 3, 1, 16, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("01/03/2027", "its day or its month first"),
        ("1 March", "a year"),
        ("March 2027", "a day"),
        ("1.3.27", "four digits"),
        ("1 Mar 2027 18:00 EST", "EST is not known"),
        ("soon", "no date"),
        ("2027-13-01", "no date"),
        ("31 Feb 2027", "no date"),
    ],
)
def test_what_is_in_doubt(text, says):
    with pytest.raises(UsageError, match=says):
        read_moment(text)
