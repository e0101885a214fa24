"""No modules of a crate import each other in a circle."""

from pathlib import Path

import pytest

from imports import circles, roots


@pytest.mark.parametrize("root", roots(), ids=lambda root: root.parts[-3])
def test_a_crate_has_no_circle(root: Path) -> None:
    assert circles(root) == []


@pytest.mark.parametrize(
    ("in_a", "in_root", "is_circle"),
    [
        ("use crate::b::B;", "", True),
        ("use super::{b::{self as other}, Root};", "", True),
        ("fn f() { crate::b::g::<u8>() }", "", True),
        ("mod inner { use super::super::b::*; }", "", True),
        ("use crate::Renamed;", "pub use b::B as Renamed;", True),
        ("use crate::B;", "pub use b::*;", True),
        ("use crate::Root;", "pub use b::*; use b::B;", False),
        ("use other::b; fn f() { b::g() }", "", False),
        ('// crate::b\nconst C: (char, &str) = (\'"\', r#"" crate::b"#);', "", False),
        ("#[cfg(test)] mod tests { use crate::b::B; }", "", False),
    ],
)
def test_the_search_follows_names(tmp_path: Path, in_a: str, in_root: str, is_circle: bool) -> None:
    (tmp_path / "lib.rs").write_text(f"mod a; mod b; struct Root; {in_root}")
    (tmp_path / "a.rs").write_text(f"pub struct A; {in_a}")
    (tmp_path / "b.rs").write_text("use crate::a::A; pub struct B;")
    assert circles(tmp_path / "lib.rs") == (["a -> b -> a"] if is_circle else [])
