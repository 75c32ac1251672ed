"""Which names a new bot may take."""

from arena.catalog.catalog import ALL_SUBMISSIONS, MAX_NAME_LENGTH, Catalog
from arena.errors import UsageError
from arena.text import fold, printable, shorten


def require_free_name(name: str, catalog: Catalog) -> None:
    usable = 0 < len(name) <= MAX_NAME_LENGTH and name == printable(name).strip()
    if not usable or set(name) & set("@/") or fold(name) == ALL_SUBMISSIONS:
        raise UsageError(
            f"A bot cannot be named '{shorten(name, 60)}'. Choose a name of up to "
            f"{MAX_NAME_LENGTH} printable characters, without @ or /."
        )
    for code in catalog.installed:
        if fold(code.name) == fold(name):
            owner = "a reference bot" if code.is_reference else f"the installed {code.origin}"
            raise UsageError(f"The name '{code.name}' belongs to {owner}. Choose another.")
