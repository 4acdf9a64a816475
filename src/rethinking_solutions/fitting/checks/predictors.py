"""Refusing a formula whose terms would not mean what they seem to."""

from typing import Any

import bambi as bmb
import formulae
import numpy as np
import pandas as pd

from .outcomes import ORDINAL_FAMILIES


def check_predictors(model: bmb.Model) -> None:
    """Raise if a term is not finite, has overflowed, or mistakes numbers and categories."""
    for parameter in model.conditional_parameters.values():
        table = parameter.design.data
        for name, term in (parameter.common_terms | parameter.offset_terms).items():
            if not np.isfinite(np.asarray(term.data, dtype=float)).all():
                raise ValueError(
                    f"The term {name!r} has infinite or missing values, as log(0) gives. "
                    "Drop or recode those rows."
                )
            for column in term.term.var_names & set(table.select_dtypes("category")):
                _check_levels(column, table[column].cat.categories)
            _check_overflow(term, table)
        if model.family.name not in ORDINAL_FAMILIES and not _has_baseline(parameter):
            for term in parameter.common_terms.values():
                for component in term.term.components:
                    if component.kind == "numeric" and component.name in table:
                        _check_codes(table[component.name], term.kind == "interaction")


def _check_levels(column: str, levels: "pd.Index[Any]") -> None:
    """Catch numbers that were read as text, which Bambi has by now made into categories."""
    words = pd.Series([level for level in levels if isinstance(level, str)], dtype=str)
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce")
    suspects = [*words[numbers.isna()], *words[numbers % 1 > 0]]
    if suspects and numbers.count() > len(words) / 2:
        raise ValueError(
            f"Column {column!r} looks numeric but holds text, such as {suspects[0]!r}, so "
            "Bambi would treat it as categories. Convert it with pd.to_numeric or, if "
            "categories are meant, give them names that are not numbers."
        )


def _check_overflow(term: Any, table: pd.DataFrame) -> None:
    whole = sorted(term.term.var_names & set(table.select_dtypes("integer")))
    if whole and not term.categorical:
        exact = term.term.eval_new_data(table.astype(dict.fromkeys(whole, float)))
        if not np.allclose(np.squeeze(exact), term.data, rtol=1e-3):
            raise ValueError(
                f"The term {term.name!r} overflows the integers of {whole}, which wrap round. "
                "Convert them with .astype(float)."
            )


def _has_baseline(parameter: Any) -> bool:
    """Tell whether some terms add up to an intercept, as all the levels of a factor do."""
    terms = parameter.common_terms.values()
    if parameter.intercept_term or not terms:
        return True
    design = np.column_stack([term.data for term in terms]).astype(float)
    return bool(np.allclose(design @ np.linalg.lstsq(design, np.ones(len(design)))[0], 1))


def _check_codes(column: "pd.Series[Any]", in_interaction: bool) -> None:
    values = np.unique(column.to_numpy(float))
    if in_interaction and list(values) == [0, 1]:  # An indicator, which switches a slope on.
        return
    counts_up = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if (values % 1 == 0).all() and values[0] >= 0 and (counts_up or 2 * len(values) <= len(column)):
        raise ValueError(
            f"With no intercept, the whole numbers in {column.name!r} would get one slope through "
            f"the origin. If they label groups, write C({column.name}) for an intercept each. "
            f"If a slope is meant, write I({column.name})."
        )


def check_collapsed(model: bmb.Model, rows: Any) -> None:
    """Raise if a term, such as `scale(x)`, would come out otherwise on all the original rows."""
    for parameter in model.conditional_parameters.values():
        design = parameter.design
        formula = model.formula.main
        if not parameter.is_parent:
            place = model.formula.additionals_lhs.index(parameter.name)
            formula = model.formula.additionals[place].partition("~")[2]
        whole = formulae.design_matrices(formula, design.data.iloc[rows], env=design.env)
        pairs = zip(_components(design), _components(whole), strict=True)
        for collapsed, original in pairs:
            if not np.allclose(collapsed.value[rows], original.value):
                raise ValueError(
                    f"{collapsed.name} comes out otherwise on the distinct rows than on all of "
                    "them. Build the model on the whole table and leave out rows=, since rs.fit "
                    "merges identical rows by itself."
                )


def _components(design: Any) -> list[Any]:
    terms = [*design.model.common_terms, *(term.expr for term in design.model.group_terms)]
    terms += [design.model.response.term] if design.response else []
    parts = [part for term in terms for part in getattr(term, "components", [])]
    return [part for part in parts if part.kind in ("numeric", "offset")]
