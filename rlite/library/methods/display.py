"""`show`, and how objects, classes, generics and methods are shown by default."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Invisible, Unsupported, builtin, invoke, labelled
from rlite.library.methods.coercion import s3_part
from rlite.library.methods.dispatch import call_generic, find_generic, key_name
from rlite.library.methods.generics import generic_name
from rlite.library.methods.hierarchy import GLOBAL, FormalClass, class_name, hierarchy
from rlite.library.methods.inquiries import methods_in
from rlite.library.methods.slots import slot
from rlite.toolkit.wording import write
from rlite.values import (
    Value,
    as_string,
    as_strings,
    attr,
    class_of,
    kept_attrs,
    matrix,
    names_of,
    with_attrs,
)
from rlite.values.formal import STRUCTURE, Instance, is_formal, stored_slots


@builtin("show(object)")
def show(x: Value) -> Invisible:
    """Display an object. Printing an S4 object calls this generic."""
    return Invisible(call_generic("show", x))


def _print(x: Value) -> None:
    invoke("show" if is_formal(x) else "print", labelled(x, "x"))


def write_slot_table(slots: dict[str, str], title: str) -> None:
    write(f"\n{title}:\n")
    cells = np.array([list(slots), list(slots.values())], object)
    width = max(map(len, cells.ravel()))
    padded = np.array([[each.rjust(width) for each in row] for row in cells], object)
    invoke("print", matrix(padded, ["Name: ", "Class:"], [""] * len(slots)), quote=False)


def _write_relations(title: str, name: str, others: dict[str, int], *, upward: bool) -> None:
    classes, lines = hierarchy(), []
    for other, distance in others.items():
        child, parent = (name, other) if upward else (other, name)
        if distance > 1:
            by = next(each for each in classes.parents(child) if classes.extends(each, parent))
            how = f'by class "{by}", distance {distance}'
            how += ", with explicit coerce" * (by == ".environment")
        else:
            how = (
                "from data part" if classes.get(child).slots.get(".Data") == parent else "directly"
            )
        lines.append(f'Class "{other}", {how}\n')
    if all(line.endswith("directly\n") for line in lines):
        lines = [", ".join(f'"{other}"' for other in others) + "\n"]
    else:
        lines.insert(0, "\n")
    write(f"\n{title}: {''.join(lines)}" if others else "")


@builtin("showClass(Class)")
def show_class(x: Value) -> Invisible:
    """Display a class's slots, and the classes above and below it."""
    classes = hierarchy()
    is_definition = attr(x, "virtual") is not None
    found = classes.find(class_name(x)) if is_definition else classes.get(class_name(x))
    found = found or FormalClass(class_name(x), GLOBAL, is_virtual=True)
    name = found.name
    if found.is_union:
        write('Extended class definition ( "ClassUnionRepresentation" )\n')
    place = f' [in "{GLOBAL}"]' if found.package == GLOBAL else f' [package "{found.package}"]'
    write(f'{"Virtual " * found.is_virtual}Class "{name}"{place}\n')
    if found.slots:
        write_slot_table(found.slots, "Slots")
    else:
        kind = "S4" if isinstance(found.prototype, Instance) else class_of(found.prototype)[0]
        write(f'\nNo Slots, prototype of class "{kind}"\n')
    _write_relations("Extends", name, dict(list(classes.ancestors(name).items())[1:]), upward=True)
    _write_relations("Known Subclasses", name, classes.descendants(name), upward=False)
    return Invisible()


def _show_generator(x: Value) -> None:
    package = as_string(attr(x, "package"))
    write(f"class generator function for class “{class_name(x)}” from package ‘{package}’\n")
    _print(with_attrs(x, None))


def _show_generic(x: Value) -> None:
    name, arguments = generic_name(x), ", ".join(map(str, as_strings(attr(x, "signature"))))
    write(
        f'{class_of(x)[0]} for "{name}" defined from package "{as_string(attr(x, "package"))}"\n\n'
    )
    _print(with_attrs(x, None))
    write(f"Methods may be defined for arguments: {arguments}\n")
    write(f"Use  showMethods({name})  for currently available ones.\n")


def _show_method(x: Value) -> None:
    write("Method Definition:\n\n")
    _print(with_attrs(x, None))
    write("\nSignatures:\n")
    rows = ["target", "defined"]
    cells = np.array([as_strings(attr(x, row)) for row in rows], object)
    _print(matrix(cells, rows, names_of(attr(x, "target"))))


_OWN_CLASSES: dict[str, Callable[[Value], Any]] = {
    "classRepresentation": show_class,
    "classGeneratorFunction": _show_generator,
    "standardGeneric": _show_generic,
    "nonstandardGenericFunction": _show_generic,
    "MethodDefinition": _show_method,
}


@builtin(".showDefault(object)")
def show_without_method(x: Value) -> Invisible:
    """What `show` does for an object that has no method."""
    name = class_of(x)[0]
    if not is_formal(x):
        _print(x)
    else:
        _OWN_CLASSES.get(name, show_slots)(x)
    return Invisible()


@builtin("showDefault(object)")
def show_slots(x: Value) -> Invisible:
    """Display an object's class and each of its slots."""
    name = class_of(x)[0]
    definition = hierarchy().find(name)
    slots = list(definition.slots if definition else stored_slots(x))
    if definition and definition.s3_classes and not isinstance(x, Instance):
        write(f'Object of class "{name}"\n')
        _print(s3_part(x, True))
        hidden = hierarchy().get(definition.s3_classes[0]).slots
        slots = [each for each in slots if each not in hidden]
    else:
        write(f'An object of class "{name}"\n')
        if ".Data" in slots:
            _print(with_attrs(x, kept_attrs(x, *(each for each in STRUCTURE if each not in slots))))
    for each in slots:
        if each != ".Data":
            write(f'Slot "{each}":\n')
            _print(slot(x, each))
            write("\n")
    return Invisible()


@builtin("showMethods(f, where, classes = NULL, includeDefs = FALSE, inherited = TRUE)")
def show_methods(
    function: Value,
    where: Value = None,
    classes: Value = None,
    _definitions: Unsupported = None,
    inherited: bool = True,
) -> Invisible:
    """List a generic's methods, and with `inherited` the classes that have come to use them."""
    name = generic_name(function)
    generic = find_generic(name)
    if generic is None:
        write(f'\nFunction "{name}":\n <not an S4 generic function>\n')
        return Invisible()

    def text(signature: tuple[str, ...]) -> str:
        padded = [*signature, *["ANY"] * generic.width][: generic.width]
        return ", ".join(f'{a}="{b}"' for a, b in zip(generic.signature, padded, strict=False))

    lines = {text(each): "" for each in methods_in(generic, where)}
    if generic.default is not None and not generic.is_internal:
        lines[text(())] = ""
    for keys, chosen in generic.chosen.items() if inherited else ():
        if chosen is not None or text(()) in lines:
            source = text(chosen.function.signature if chosen else ())
            lines.setdefault(text(tuple(map(key_name, keys))), f"    (inherited from: {source})\n")
    write(f"Function: {name} (package {generic.package})\n")
    for line in sorted(lines, key=str.lower):
        if classes is None or any(f'"{each}"' in line for each in as_strings(classes)):
            write(f"{line}\n{lines[line]}")
    write("\n")
    return Invisible()
