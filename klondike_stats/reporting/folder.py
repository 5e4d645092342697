"""Writing a report's files, and no file that is not ours."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from klondike_stats.errors import InputError
from klondike_stats.ownfiles import OwnFiles, numbered
from klondike_stats.reporting.explorer.page import explorer_files
from klondike_stats.reporting.idle import warn_of_idle_layout
from klondike_stats.reporting.markdown import to_markdown
from klondike_stats.reporting.migration import adopt_released_report
from klondike_stats.reporting.page import compose
from klondike_stats.reporting.summary import ABOUT, Summary
from klondike_stats.reporting.terms import with_terms
from klondike_stats.reporting.webpage import to_html
from klondike_stats.runs.files import locked, write_whole
from klondike_stats.texts.language import Language

_IN_EVERY_REPORT = ["index.html", "README.md", ABOUT]


def write_report(
    summary: Summary, say: Language, folder: Path, given: Collection[str] = ()
) -> Path:
    """Replace the folder's report, and return its page. `given` is what the user set of it."""
    page = compose(summary, say)
    warn_of_idle_layout(summary, say, page, given)
    items = [*with_terms(page.items, say)]
    files = page.files | summary.files() | explorer_files(summary, say, bool(page.lead))
    files["README.md"] = to_markdown(items, summary.layout.look().credit).encode()
    files["index.html"] = to_html(items, say.code, summary.layout, page.lead).encode()
    with locked(folder):
        check_free(folder, files)
        own = _report_in(folder)
        own.note(files)
        for name, data in files.items():
            write_whole(folder, folder / name, data)
        own.keep_only(files)
    return folder / "index.html"


def check_free(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse a folder in which a report would overwrite a file of the user's.

    Before the work, the names are not known, so those of the folder's last report stand in.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Move it, or choose another folder with --report-to.")
    own = _report_in(folder)
    own.check(names or _IN_EVERY_REPORT + own.names(), "choose another folder with --report-to")


def free_folder(usual: Path) -> Path:
    """Return the first of `usual`, `usual-2` and so on that a report may be written to."""
    for folder in map(usual.with_name, numbered(usual.name)):
        with suppress(InputError):
            check_free(folder)
            break
    return folder


def _report_in(folder: Path) -> OwnFiles:
    own = OwnFiles(folder, "a report")
    adopt_released_report(own)
    return own
