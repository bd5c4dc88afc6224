"""The addresses that the live page calls. The page holds the text that is being edited; the server holds none."""

from __future__ import annotations

import json
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from fabricdesign.errors import Edit, InputError, Problem
from fabricdesign.files.document_limits import MAX_DEPTH, MAX_FILE_BYTES
from fabricdesign.output.json_text import json_data
from fabricdesign.queries.init import example_summaries, start_intent
from fabricdesign.resources import shipped_folder, template_environment
from fabricdesign.serve import intent_file, jobs
from fabricdesign.serve.guards import HOST_NAMES, SameSiteOnly, content_policy
from fabricdesign.serve.merge import merged
from fabricdesign.serve.text_edits import with_edit
from fabricdesign.serve.workers import Job, JobRunner, Step

_MOST_FAILED_PARTS = 1000
_MOST_EDITS = 20


class _Text(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str


class _ReviewRequest(_Text):
    fail: Annotated[tuple[str, ...], Field(max_length=_MOST_FAILED_PARTS)] = ()


class _RequestedEdit(BaseModel):
    key: Annotated[tuple[str | int, ...], Field(min_length=1, max_length=MAX_DEPTH)]
    value: str | None
    new_name: str = ""


class _EditRequest(_Text):
    edits: Annotated[list[_RequestedEdit], Field(max_length=_MOST_EDITS)]


class _SaveRequest(_Text):
    version: str


class _MergeRequest(_Text):
    common: str
    on_disk: str


class LiveServer:
    """Serves one intent, to any number of tabs."""

    def __init__(self, path: Path, *, strict: bool) -> None:
        self._path = path
        self._strict = strict
        self._reviewer = JobRunner(jobs.warm_up)
        self._builder: JobRunner | None = None
        self._bundles = tempfile.TemporaryDirectory(prefix="fabricdesign-", ignore_cleanup_errors=True)
        self._archives: dict[str, Path] = {}
        self._watched: list[str] = []
        self._frame = template_environment().get_template("serve/frame.html.j2").render(name=path.name)
        self.app = Starlette(
            routes=[
                Route("/", self._page),
                Route("/frame", lambda _: HTMLResponse(self._frame)),
                Route("/file", self._file),
                Route("/example", self._example),
                Route("/review", self._review, methods=["POST"]),
                Route("/edit", self._edit, methods=["POST"]),
                Route("/merge", self._merge, methods=["POST"]),
                Route("/save", self._save, methods=["POST"]),
                Route("/bundle", self._bundle, methods=["POST"]),
                Route("/bundle/{token}", self._archive),
                Mount("/static", StaticFiles(directory=shipped_folder("templates") / "serve" / "static")),
            ],
            middleware=[
                Middleware(TrustedHostMiddleware, allowed_hosts=HOST_NAMES, www_redirect=False),
                Middleware(SameSiteOnly, policy=content_policy(self._frame)),
            ],
            exception_handlers={
                InputError: self._refuse_input,
                ValidationError: lambda _, error: PlainTextResponse(str(error), 400),
                ClientDisconnect: lambda *_: Response(status_code=400),
            },
        )

    def close(self) -> None:
        """End the jobs, and remove the bundles that were built for download."""
        self._reviewer.close()
        if self._builder:
            self._builder.close()
        self._bundles.cleanup()

    def _page(self, _: Request) -> Response:
        page = template_environment().get_template("serve/page.html.j2")
        name = self._path.name.encode(errors="replace").decode()
        return HTMLResponse(page.render(name=name, examples=example_summaries()))

    def _file(self, request: Request) -> Response:
        """Say how the files on disk stand. The intent's text is left out if the page has that version."""
        saved = intent_file.read_saved(self._path)
        text = None if saved.version == request.query_params.get("version") else saved.text
        stamps = {path: intent_file.change_stamp(Path(path)) for path in self._watched}
        return _json({"version": saved.version, "text": text, "stamps": stamps})

    def _example(self, request: Request) -> Response:
        return _json({"text": start_intent(None, example=request.query_params.get("name")).text})

    async def _edit(self, request: Request) -> Response:
        asked = _EditRequest.model_validate_json(await request.body())
        text = self._draft(asked.text).text
        for edit in asked.edits:
            text = with_edit(text, Edit(edit.key, edit.value, new_name=edit.new_name), str(self._path))
        return _json({"text": text})

    async def _merge(self, request: Request) -> Response:
        asked = _MergeRequest.model_validate_json(await request.body())
        return _json(merged(asked.common, asked.on_disk, asked.text)._asdict())

    async def _save(self, request: Request) -> Response:
        asked = _SaveRequest.model_validate_json(await request.body())
        try:
            saved = intent_file.save(self._path, asked.text, asked.version)
        except intent_file.ChangedOnDiskError:
            problem = Problem((), "it has changed on disk", "load that version first")
            return self._refusal([problem], 409)
        return _json({"version": saved.version})

    async def _review(self, request: Request) -> Response:
        asked = _ReviewRequest.model_validate_json(await request.body())

        def watch_its_files(review: object) -> object:
            if isinstance(review, jobs.LiveReview) and review.stamps is not None:
                self._watched = list(review.stamps)
            return review

        job = partial(jobs.live_review, self._draft(asked.text, asked.fail))
        return StreamingResponse(self._lines(self._reviewer, job, watch_its_files), media_type="application/x-ndjson")

    async def _bundle(self, request: Request) -> Response:
        draft = self._draft(_Text.model_validate_json(await request.body()).text)
        # A large bundle fills gigabytes, so only the last is kept.
        for earlier in Path(self._bundles.name).iterdir():
            shutil.rmtree(earlier, ignore_errors=True)
        self._archives.clear()
        folder = Path(tempfile.mkdtemp(dir=self._bundles.name))

        def offer_download(bundle: object) -> object:
            if not isinstance(bundle, jobs.PackedBundle) or bundle.archive is None:
                return bundle
            token = secrets.token_urlsafe()
            self._archives[token] = bundle.archive
            return {"download": f"/bundle/{token}"}

        # It has a process of its own, so that edits go on meanwhile.
        self._builder = self._builder or JobRunner()
        job = partial(jobs.packed_bundle, draft, folder)
        return StreamingResponse(self._lines(self._builder, job, offer_download), media_type="application/x-ndjson")

    def _archive(self, request: Request) -> Response:
        archive = self._archives.get(request.path_params["token"])
        if archive is None:
            raise HTTPException(404)
        return FileResponse(archive, filename=archive.name)

    def _draft(self, text: str, fail: tuple[str, ...] = ()) -> jobs.Draft:
        if len(text.encode()) > MAX_FILE_BYTES:
            raise InputError.at((), f"is larger than {MAX_FILE_BYTES:,} bytes", "check that it is the right text")
        return jobs.Draft(path=self._path, text=text, strict=self._strict, fail=fail)

    async def _lines(self, runner: JobRunner, job: Job, answer: Callable[[object], object]) -> AsyncIterator[str]:
        """Yield a line of JSON for each step of a job, and one for its end. The job lasts only while they are read."""
        async with aclosing(runner.run(job)) as messages:
            async for message in messages:
                line: object
                if isinstance(message, Step):
                    line = {"step": message.name}
                elif message.problem:
                    line = {"messages": jobs.problem_messages([message.problem], self._path)}
                elif message.result:
                    line = answer(message.result)
                else:
                    return
                yield json.dumps(json_data(line)) + "\n"

    def _refuse_input(self, _: Request, error: Exception) -> Response:
        assert isinstance(error, InputError)
        return self._refusal(error.problems, 422)

    def _refusal(self, problems: Iterable[Problem], status: int) -> Response:
        return _json({"messages": jobs.problem_messages(problems, self._path)}, status)


def _json(value: object, status: int = 200) -> Response:
    # Escaping all that is not ASCII carries even a file name that is not UTF-8.
    return Response(json.dumps(json_data(value)), status, media_type="application/json")
