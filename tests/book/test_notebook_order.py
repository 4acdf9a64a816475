"""The build runs entries apart, and a notebook runs them in one namespace. Both must agree."""

import ast
import symtable

import pytest
from support.books import ROOT, page_from

from rethinking_solutions.book.pages.contents import read_pages
from rethinking_solutions.book.pages.entries import is_removed, syntax_tree


def statements(part):
    """Yield the global names that each visible statement reads at once, reads later, and binds."""
    for cell in (c for c in part.cells if not is_removed(c)):
        for node in syntax_tree(cell).body:
            scopes = [symtable.symtable(ast.unparse(node), "cell", "exec")]
            for scope in scopes:
                scopes += scope.get_children()
            top = scopes[0].get_symbols()
            bound = {s.get_name() for s in top if s.is_assigned() or s.is_imported()}
            read = {
                s.get_name()
                for scope in scopes
                for s in scope.get_symbols()
                if s.is_referenced() and (s.is_global() or scope is scopes[0])
            }
            local = {
                name.id
                for loop in ast.walk(node)
                if isinstance(loop, ast.comprehension)
                for name in ast.walk(loop.target)
                if isinstance(name, ast.Name)
            }
            if not isinstance(node, ast.Assign | ast.AugAssign):
                read -= bound
            deferred = isinstance(node, ast.FunctionDef | ast.ClassDef)
            yield (set(), read, bound) if deferred else (read - local, set(), bound - local)


def shadowed_names(page):
    """Yield each name that means one thing to an entry alone and another in the notebook."""
    for position, entry in enumerate(page.entries):
        alone = origins([page.opening, *entry.lineage])
        in_order = origins([page.opening, *page.entries[: position + 1]])
        yield from (f"{entry.label}: {name}" for name, _ in sorted(alone - in_order))


def origins(parts):
    """Give the names that the last part reads, each with the number that identifies its binder."""
    binder, inner, found = {}, {}, set()
    for part in parts:
        for read, read_later, bound in statements(part):
            names = list(read) if part is parts[-1] else []
            for name in names:
                names += inner.get(name, set()) - set(names)
            found |= {(name, binder.get(name)) for name in names}
            binder |= dict.fromkeys(bound, id(part))
            inner |= dict.fromkeys(bound, read_later)
    return found


@pytest.mark.parametrize("page", read_pages(ROOT), ids=lambda page: page.name)
def test_the_worked_notebook_computes_what_the_page_does(page):
    assert list(shadowed_names(page)) == []


def test_a_shadowed_name_would_be_found(tmp_path):
    codes = [("", "x = 1\ndef f(): return x"), ("", "x = 2"), (":after: 7H1\n", "f()")]
    text = "# 7. Title\n" + "".join(
        f"\n## 7H{n}. Words\n\n```{{solution}}\n{after}```\n\n```{{code-cell}}\n{code}\n```\n"
        for n, (after, code) in enumerate(codes, start=1)
    )
    assert list(shadowed_names(page_from(tmp_path, text))) == ["7H3: x"]
