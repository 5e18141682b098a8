"""Fields and written tables with their sources, as short text."""


def shown(fields):
    """Such as `total<t.a+t.b`."""
    return " ".join(
        f"{each.name}<" + "+".join(sorted(f"{source.dataset.name}.{source.name}" for source in each.sources))
        for each in fields
    )


def written(facts):
    """Such as `t(a<u.b); v()`."""
    return "; ".join(
        f"{write.dataset.name}({shown(field.but(name=column) for column, field in write.columns.items())})"
        for write in facts.writes
    )
