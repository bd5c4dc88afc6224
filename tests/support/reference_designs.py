"""The examples that follow a vendor's reference design, with the tables that their sources publish."""

from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.intent import load_spec
from support import DATA, ROOT, parse_yaml

REFERENCE_DESIGNS = parse_yaml((DATA / "published/examples.yaml").read_text(encoding="utf-8"))


def published_rows(table):
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


def example_text(name):
    return (ROOT / "designs" / f"{name}.yaml").read_text(encoding="utf-8")


def example_intent(name, **keys):
    """Read an example, with these keys replaced."""
    # PyYAML would read a bare 1:1 as a number in base 60.
    return parse_yaml(example_text(name).replace(" 1:1\n", " '1:1'\n")) | keys


def sized_example(name, gpus):
    return size_gpu_fabric(load_spec(example_intent(name, gpus=gpus)))
