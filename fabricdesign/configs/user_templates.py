"""Renders configs with the user's templates. Whatever is wrong with one is an input error with its file and line."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath

from jinja2 import TemplateNotFound, TemplateSyntaxError, UndefinedError, meta
from jinja2.exceptions import SecurityError

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.extra_lines import merge_extra_lines, parse_config
from fabricdesign.configs.platform import config_support
from fabricdesign.configs.sandbox import USER_FILE_PREFIX, TemplateSandbox
from fabricdesign.configs.template_budget import TemplateLimitError
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.errors import InputError, IntentError, Problem, suggest
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.nos import ConfigFile, configured_nos_names
from fabricdesign.resources import template_environment

_JINJA_TAG = r"\{[{%#].*?[}%#]\}"
# Jinja writes 'fabricdesign.configs.views.PortView object', which a user knows as a port.
_PYTHON_OBJECT = r"'[\w.]+\.(\w+?)(?:View)? object'"
_WORDS_FOR_CLASSES = {
    "TenantVrf": "tenant",
    "EosQos": "qos",
    "JunosCage": "cage",
    "BgpGroup": "group",
    "CumulusBreakout": "breakout",
    "CumulusPort": "portrow",
    "SonicPort": "portrow",
    "SonicBuffers": "buffers",
}
"""What messages call these classes. Any other is called by its name in lower case."""


@cache
def replaceable_names() -> tuple[str, ...]:
    """List the shipped templates that a user template of the same name replaces."""
    shipped = template_environment().list_templates()
    return tuple(name for name in shipped if _folder(name) in configured_nos_names())


def _extra_names() -> list[str]:
    """List the names of the user templates that add lines to a config, such as `eos/extra.j2`."""
    names = set()
    for nos in configured_nos_names():
        for file in config_support(nos).files.values():
            if file.extra:
                names.add(file.extra)
    return sorted(names)


def _folder(template_name: str) -> str:
    return template_name.partition("/")[0]


class UserTemplates:
    """The user's templates, checked once and then rendered in a sandbox together with ours."""

    def __init__(self, templates: Mapping[str, UserTemplate], switches: int) -> None:
        """`switches` is how many the whole design has, since they share a total of steps and of output."""
        self._templates = templates
        self._switches = switches
        self._replaces_ours = not templates.keys().isdisjoint(replaceable_names())
        self._sandbox = TemplateSandbox(templates)
        problems = list(self._problems())
        if problems:
            raise IntentError(*problems)

    def render(self, file: ConfigFile, variables: Mapping[str, object], hostname: str) -> str:
        """Render one file of one switch, and add the user's extra lines to it."""
        text = self.render_template(file.template, variables, hostname)
        replaced = self._replaced_beside(file.template)
        if replaced and file.syntax != "lines":
            try:
                parse_config(text, file.syntax)
            except InputError as error:
                problems = [self._traced_to(name, error.problems[0], text, hostname) for name in replaced]
                raise IntentError(*problems) from None

        if file.extra is None or file.extra not in self._templates:
            return text
        extra = self.render_template(file.extra, variables, hostname)
        if not extra.strip():
            return text
        try:
            return merge_extra_lines(text, extra, file.syntax)
        except InputError as error:
            raise IntentError(self._traced_to(file.extra, error.problems[0], extra, hostname)) from None

    def _problems(self) -> Iterator[Problem]:
        """Find the templates that do not compile, and those that nothing would ever use."""
        included: set[str | None] = set()
        has_syntax_error = False
        for name, template in self._templates.items():
            try:
                self._sandbox.get_template(name)
                included.update(meta.find_referenced_templates(self._sandbox.parse(template.text)))
            except TemplateSyntaxError as error:
                has_syntax_error = True
                message = f"not a valid template: {error.message}"
                yield template.problem(error.lineno, message, "correct its Jinja syntax")
            except (RecursionError, SyntaxError):  # Python takes only 20 loops inside each other.
                yield template.problem(None, "is nested too deeply", "simplify it")

        # None stands for an include whose name is computed. It, or a broken template, might include any other.
        if has_syntax_error or None in included:
            return
        known = [*_extra_names(), *replaceable_names()]
        for name in sorted(self._templates.keys() - included - set(known)):
            message = f"{name} would never be used: no template has that name"
            yield self._templates[name].problem(None, message, _misnamed_fix(name, known))

    def _replaced_beside(self, template_name: str) -> list[str]:
        """List the user templates that replace one of ours in the same folder as this one."""
        folder = _folder(template_name)
        return [name for name in self._templates if name in replaceable_names() and _folder(name) == folder]

    def _traced_to(self, name: str, problem: Problem, printed: str, hostname: str) -> Problem:
        """Move a problem from its line in the printed text to the line of the user template that printed it."""
        template = self._templates[name]
        line = None
        if problem.position:
            line = _source_line(template.text, printed.splitlines()[: problem.position.line])
        return template.problem(line, f"for {hostname}, {problem.message}", problem.fix)

    def render_template(self, name: str, variables: Mapping[str, object], hostname: str) -> str:
        """Render one template, the user's if there is one of that name."""
        if name not in self._templates and not self._replaces_ours:  # Ours alone are faster outside the sandbox.
            return config_environment().get_template(name).render(variables)
        switch = variables.get("switch")
        if isinstance(switch, SwitchView):
            self._sandbox.budget.start_file(self._switches, len(switch.ports))
        else:
            self._sandbox.budget.start_file(switches=1, ports=0)
        try:
            return self._sandbox.get_template(name).render(variables)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            user_frames = [frame for frame in frames if frame.filename.startswith(USER_FILE_PREFIX)]
            replaced = self._replaced_beside(name)
            if user_frames:
                culprit = user_frames[-1].filename.removeprefix(USER_FILE_PREFIX)
                line = user_frames[-1].lineno
            elif replaced:
                # One of our templates misses something that a replaced one used to define.
                culprit = replaced[0]
                line = 1
            else:
                raise
            message, fix = _explain(error)
            raise IntentError(self._templates[culprit].problem(line, f"for {hostname}, {message}", fix)) from None


def _misnamed_fix(name: str, known: list[str]) -> str:
    """Suggest the template that was meant, from the same OS's folder if there is one."""
    folder = _folder(name).lower()
    candidates = [other for other in known if _folder(other) == folder] or _extra_names()
    path = PurePosixPath(name)
    if path.name:
        name = str(path.with_suffix(".j2"))
    return suggest(name, candidates)


def _source_line(template: str, printed: list[str]) -> int | None:
    """Guess which line of a template printed the last of these lines.

    If none reads like it, the line before it is tried, since that is where a comma may be missing.
    """
    patterns = [_line_pattern(line) for line in template.splitlines()]
    printed = [line.strip() for line in printed]
    for lines in (printed, printed[:-1]):
        if not lines:
            continue
        matching = []
        for number, pattern in enumerate(patterns, start=1):
            has_fixed_text = bool(pattern.strip(".*"))
            if has_fixed_text and re.fullmatch(pattern, lines[-1]):
                matching.append(number)
        if matching:
            # The third line printed with this text most likely came from the third line that can print it.
            occurrence = min(lines.count(lines[-1]), len(matching))
            return matching[occurrence - 1]
    return None


def _line_pattern(line: str) -> str:
    """Make a regular expression for what a template's line prints, in which each Jinja tag matches anything."""
    fixed_texts = re.split(_JINJA_TAG, line.strip())
    return ".*".join(re.escape(text) for text in fixed_texts)


def _explain(error: Exception) -> tuple[str, str]:
    """Word an error from a template as a message and a fix."""
    if isinstance(error, UndefinedError):
        return _explain_undefined(error)
    if isinstance(error, TemplateLimitError):
        return str(error), error.fix
    if isinstance(error, SecurityError):
        return f"the sandbox refuses this: {error}", "use only loops, filters and the switch's fields"
    if isinstance(error, TemplateNotFound):
        return f"there is no template {error.name}", "name it from the top of your folder, such as eos/ntp.j2"
    if isinstance(error, RecursionError):
        return "the template includes or calls itself without end", "to include ours, put shipped/ before its name"
    return f"the template fails: {error}", "correct this line"


def _plain_name(python_object: re.Match[str]) -> str:
    class_name = python_object[1]
    return f"a {_WORDS_FOR_CLASSES.get(class_name, class_name.lower())}"


def _explain_undefined(error: UndefinedError) -> tuple[str, str]:
    message = re.sub(_PYTHON_OBJECT, _plain_name, str(error))
    general_fix = f"use `qos`, or a field of `switch`: {', '.join(SwitchView._fields)}"
    quoted_names = re.findall(r"'(\w+)'", message)
    owner = re.match(_PYTHON_OBJECT, str(error))
    if not (quoted_names and owner):
        return message, general_fix
    fields = PortView._fields if owner[1] in (PortView.__name__, "Port") else SwitchView._fields
    return message, suggest(quoted_names[-1], fields, general_fix)
