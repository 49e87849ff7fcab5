"""The half of the plugin that collects and runs items, and sends what they give to the controller."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import pytest

from pytest_maskbench.errors import InputError, MaskbenchError
from pytest_maskbench.plugin import options
from pytest_maskbench.plugin.discovery import Discovery
from pytest_maskbench.plugin.items import Elsewhere, Refusal, SystemItem
from pytest_maskbench.plugin.outcomes import is_gate
from pytest_maskbench.plugin.progress import progress_of
from pytest_maskbench.plugin.settings import Settings
from pytest_maskbench.results.journal import SavedItem, Stamp, entry_name
from pytest_maskbench.results.model import Results
from pytest_maskbench.results.sketch import same_outputs
from pytest_maskbench.run.execute import Executor
from pytest_maskbench.run.plan import Entrant, plan, with_own_metrics
from pytest_maskbench.run.resume import Sources
from pytest_maskbench.systems.declaration import declarations_of
from pytest_maskbench.systems.system import System


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._started = time.time()
        self._discovery = Discovery()
        self._saved: dict[SystemItem, Stamp] = {}
        self._unprocessed_sent: set[str] = set()
        self._unloaded_files = False
        self._plan_sent = False
        self.plan: Results | None = None

    def pytest_sessionstart(self) -> None:
        plugins = self._settings.config.pluginmanager
        # With --lf, every file is still loaded: a system that is not seen would count as vanished.
        plugins.set_blocked("lfplugin-collskip")
        last_failed = getattr(plugins.get_plugin("lfplugin"), "lastfailed", {})
        if self._settings.config.getoption("lf", False) and any(map(is_gate, last_failed)):
            # A failed gate can be judged again only on everything.
            last_failed.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        # A system is not also a test, whatever it is called.
        return [] if declarations_of(obj) else None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.skipped:
            self._discovery.note_skipped(collector.path, collector.nodeid or collector.name)
        self._unloaded_files |= not report.passed
        # pytest's doctest collectors are Modules too, even for text files.
        is_doctest = type(collector).__module__ == pytest.DoctestItem.__module__
        if report.passed and isinstance(collector, pytest.Module) and not is_doctest:
            for system in self._discovery.in_module(collector.obj, collector.nodeid or collector.name):
                report.result += self._items(system, collector)
        return report

    def _items(self, system: System, parent: pytest.Collector) -> list[SystemItem]:
        return [
            SystemItem.from_parent(
                parent,
                name=f"{system.name}[{condition.name}]",
                system=system,
                condition=condition,
                perform=self._perform,
            )
            for condition in self._settings.request.stimuli.suite.conditions[system.task]
        ]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        # Outermost: our extra items are there for -k and --lf, and the plan is made after their choice.
        refusal = None
        try:
            items += self._items_from_elsewhere(session)
        except MaskbenchError as error:
            refusal = self._mistake(error)
        yield
        try:
            refusal = refusal or self._make_plan(items)
        except MaskbenchError as error:
            refusal = self._mistake(error)
        if refusal:
            self.plan = None
            items[:] = [Refusal.from_parent(session, name="setup", nodeid="maskbench::setup", reason=refusal)]
        elif self.plan and hasattr(session.config, "workeroutput"):
            # For a worker that is given no item.
            session.config.workeroutput["maskbench_plan"] = self.plan.model_dump_json()

    def _items_from_elsewhere(self, session: pytest.Session) -> Iterator[SystemItem]:
        plugins = (plugin for _, plugin in session.config.pluginmanager.list_name_plugin())
        for module in (p for p in plugins if isinstance(p, ModuleType) and p.__name__.endswith("conftest")):
            file = self._settings.from_root(Path(str(module.__file__)))
            for system in self._discovery.in_module(module, file):
                yield from self._items(system, Elsewhere.from_parent(session, name=file, nodeid=file))
        for reference in options.values(session.config, "maskbench_system"):
            package = reference.partition(":")[0]
            for system in self._discovery.in_package(reference):
                yield from self._items(system, Elsewhere.from_parent(session, name=package, nodeid=package))

    def _mistake(self, error: MaskbenchError) -> str:
        """A usage error; but xdist would show a worker's as a crash, so there it is a failed test."""
        if not hasattr(self._settings.config, "workerinput"):
            raise pytest.UsageError(str(error)) from None
        return str(error)

    def _make_plan(self, items: list[pytest.Item]) -> str | None:
        """Returns the reason, if a gate is already sure to fail."""
        settings, discovery = self._settings, self._discovery
        if not discovery.systems and not self._unloaded_files:
            raise InputError(
                "--maskbench found no systems. Decorate one with @mb.mask_estimator, @mb.enhancer or "
                "@mb.speaker_model in a bench_*.py that pytest collects, or run `maskbench init`."
            )
        request = settings.request
        request = replace(
            request, selection=with_own_metrics(request.selection, discovery.metrics, request.stimuli)
        )
        self._executor = Executor(request)
        self._sources = Sources(settings.config.rootpath, request, discovery.metrics, self._started)

        ours = [item for item in items if isinstance(item, SystemItem)]
        selected = {(item.system.name, item.condition.name) for item in ours}
        entrants = [self._entrant(*found) for found in discovery.systems.items()]
        self.plan = planned = plan(request, entrants, settings.provenance, selected).changed(
            shard=settings.shard,
            loaded=sorted(set(discovery.files)),
            skipped=sorted(set(discovery.skipped)),
        )
        settings.gates.check_metrics(planned)
        self._keep_own_shard(items, ours)
        self._last_items = {item.system: item for item in items if isinstance(item, SystemItem)}
        # An item that is reused has no audio to keep.
        self._saved = {i: stamp for i in ours if not request.keep_audio and (stamp := self._current_stamp(i))}
        # Where some systems were left out on purpose, the gate still fails, but the rest is worth running.
        left_out = {system.name for system in discovery.systems} - {name for name, _ in selected}
        whole = not (left_out or self._unloaded_files)
        return settings.for_workers["refusal"] or (settings.gates.unmatched(planned) if whole else None)

    def _entrant(self, system: System, target: str) -> Entrant:
        file = target.partition("::")[0] if "::" in target else None
        return Entrant(system, target, self._settings.command(target), file, self._sources.code(system))

    def _keep_own_shard(self, items: list[pytest.Item], ours: list[SystemItem]) -> None:
        """Shards are runs of neighbouring items, so that few of them have to fit the same system."""
        if not self._settings.shard:
            return
        number, total = self._settings.shard
        ordered = sorted(ours, key=lambda item: (item.system.name, item.condition.name))
        others = {item for place, item in enumerate(ordered) if place * total // len(ordered) != number - 1}
        self._settings.config.hook.pytest_deselected(items=[item for item in items if item in others])
        items[:] = [item for item in items if item not in others]

    def _current_stamp(self, item: SystemItem) -> Stamp | None:
        saved = self._settings.for_workers["stamps"].get(entry_name(item.system.name, item.condition.name))
        stamp = Stamp.model_validate_json(saved) if saved else None
        return stamp if stamp and self._sources.is_current(item.system, stamp) else None

    def _perform(self, item: SystemItem) -> None:
        system, condition = item.system, item.condition
        with progress_of(item) as progress:
            if system.task == "mask" and condition.name not in self._unprocessed_sent:
                floor = self._executor.run(None, condition, lambda doing: progress(f"unprocessed, {doing}"))
                item.message["unprocessed"] = floor.model_dump_json()
                self._unprocessed_sent.add(condition.name)
            probes = self._executor.probes(system, progress)
            if item in self._saved and same_outputs(self._saved[item].probes, probes):
                item.message["reused"] = "yes"
                return
            part = self._executor.run(system, condition, progress)
        item.message["finished"] = SavedItem(
            stamp=self._sources.stamp(system, probes), part=part
        ).model_dump_json()

    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        if not isinstance(item, SystemItem):
            return
        # An xdist worker cannot know whether it will meet a system again. It builds it anew if it does.
        moves_on = (
            hasattr(item.config, "workerinput") and getattr(nextitem, "system", None) is not item.system
        )
        if moves_on or self._last_items[item.system] is item:
            self._executor.release(item.system)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, SystemItem) and self.plan:
            message, item.message = item.message, {}
            message |= {"system": item.system.name, "condition": item.condition.name}
            if call.excinfo:
                message.setdefault("reason", _publishable(call.excinfo, call.when))
            if not self._plan_sent:
                message["plan"], self._plan_sent = self.plan.model_dump_json(), True
            # A report's attributes travel with it, to xdist's controller too.
            report.maskbench = message  # type: ignore[attr-defined]
        return report


def _publishable(excinfo: pytest.ExceptionInfo[BaseException], when: str) -> str:
    """An exception's text can hold anything, such as a password. A skip mark's was written to be read."""
    if not excinfo.errisinstance(pytest.skip.Exception):
        return f"raised {excinfo.typename}"
    return str(excinfo.value) if when == "setup" else "it skipped itself; the log says why"
