"""Writing XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """A new child. Attributes that are None are left out."""
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items() if value is not None})


def fill(element: Element, /, **children: object) -> Element:
    """Give an element a child of plain text for each value."""
    for tag, value in children.items():
        SubElement(element, tag).text = str(value).upper() if isinstance(value, bool) else str(value)
    return element


def document(root: Element) -> str:
    """The text of a whole file, indented."""
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n{tostring(root, encoding="unicode")}\n'
