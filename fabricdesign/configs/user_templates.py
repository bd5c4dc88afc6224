"""The user's own lines and templates. Whatever is wrong with one is an input error with its file and line."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath

from jinja2 import TemplateNotFound, TemplateSyntaxError, UndefinedError, meta
from jinja2.exceptions import SecurityError

from fabricdesign.configs.extra_lines import Unreadable, merged, parsed
from fabricdesign.configs.platform import ConfigFile
from fabricdesign.configs.sandbox import OWN_PREFIX, TemplateSandbox
from fabricdesign.configs.support import PLATFORMS
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.errors import IntentError, Problem, suggest
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.resources import template_environment


@cache
def replaceable_names() -> tuple[str, ...]:
    return tuple(name for name in template_environment().list_templates() if name.partition("/")[0] in PLATFORMS)


def extra_names() -> list[str]:
    return sorted({file.extra for target in PLATFORMS.values() for file in target.files.values() if file.extra})


class UserTemplates:
    def __init__(self, own: Mapping[str, UserTemplate]) -> None:
        self.own, self.sandbox = own, TemplateSandbox(own)
        if problems := list(self._problems()):
            raise IntentError(*problems)

    def _problems(self) -> Iterator[Problem]:
        known, included, broken = [*extra_names(), *replaceable_names()], set[str | None](), False
        for name, template in self.own.items():
            try:
                self.sandbox.get_template(name)
                included |= set(meta.find_referenced_templates(self.sandbox.parse(template.text)))
            except TemplateSyntaxError as error:
                broken = True
                yield template.problem(
                    error.lineno, f"not a valid template: {error.message}", "correct its Jinja syntax"
                )
            except RecursionError:
                yield template.problem(None, "is nested too deeply", "simplify it")
        for name in () if broken or None in included else sorted(self.own.keys() - included - set(known)):
            folder = name.partition("/")[0].lower()
            nearby = [other for other in known if other.startswith(f"{folder}/")] or extra_names()
            fix = suggest(str(PurePosixPath(name).with_suffix(".j2")) if PurePosixPath(name).name else name, nearby)
            yield self.own[name].problem(None, f"{name} would never be used: no template has that name", fix)

    def render(self, file: ConfigFile, context: Mapping[str, object], hostname: str) -> str:
        text = self._printed(file.template, context, hostname)
        if file.syntax != "lines" and (replaced := self._replaced_beside(file.template)):
            try:
                parsed(text, file.syntax)
            except Unreadable as error:
                raise IntentError(*(self._unreadable(name, error, hostname) for name in replaced)) from None
        if file.extra not in self.own or not (extra := self._printed(file.extra, context, hostname)).strip():
            return text
        try:
            return merged(text, extra, file.syntax)
        except Unreadable as error:
            raise IntentError(self._unreadable(file.extra, error, hostname)) from None

    def _replaced_beside(self, template: str) -> list[str]:
        folder = template.partition("/")[0]
        return [name for name in self.own if name in replaceable_names() and name.startswith(f"{folder}/")]

    def _unreadable(self, name: str, error: Unreadable, hostname: str) -> Problem:
        line = _source_line(self.own[name].text, error.lines)
        return self.own[name].problem(line, f"for {hostname}, {error.message}", error.fix)

    def _printed(self, name: str, context: Mapping[str, object], hostname: str) -> str:
        try:
            return self.sandbox.get_template(name).render(context)
        except Exception as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(OWN_PREFIX)]
            replaced = self._replaced_beside(name)
            if not frames and not replaced:
                raise
            # With no frame of the user's, one of our templates misses what a replaced one used to define.
            own, line = (
                (frames[-1].filename.removeprefix(OWN_PREFIX), frames[-1].lineno) if frames else (replaced[0], 1)
            )
            message, fix = _explained(error)
            raise IntentError(self.own[own].problem(line, f"for {hostname}, {message}", fix)) from None


def _source_line(template: str, printed: list[str]) -> int | None:
    """The one that reads most like the last printed line, or else like the one before, where a comma may be missing."""
    patterns = [
        ".*".join(map(re.escape, re.split(r"\{[{%#].*?[}%#]\}", line.strip()))) for line in template.splitlines()
    ]
    for upto in (printed, printed[:-1]):
        alike = [n for n, own in enumerate(patterns, 1) if upto and own.strip(".*") and re.fullmatch(own, upto[-1])]
        if alike:
            return alike[min(upto.count(upto[-1]), len(alike)) - 1]
    return None


def _explained(error: Exception) -> tuple[str, str]:
    if isinstance(error, UndefinedError):
        message = re.sub(r"'[\w.]+\.(\w+?)(?:View)? object'", lambda found: f"a {found[1].lower()}", str(error))
        fields = PortView._fields if message.startswith("a port") else SwitchView._fields
        typed = re.findall(r"'(\w+)'", message)
        otherwise = f"use `qos`, or a field of `switch`: {', '.join(SwitchView._fields)}"
        return message, suggest(typed[-1], fields, otherwise) if typed and message.startswith("a ") else otherwise
    if isinstance(error, SecurityError):
        return f"the sandbox refuses this: {error}", "use only loops, filters and the switch's fields"
    if isinstance(error, TemplateNotFound):
        return f"there is no template {error.name}", "name it from the top of your folder, such as eos/ntp.j2"
    if isinstance(error, RecursionError):
        return "the template includes or calls itself without end", "to include ours, put shipped/ before its name"
    return f"the template fails: {error}", "correct this line"
