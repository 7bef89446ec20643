"""OpenTelemetry spans and metrics. Needs the extra `otel`."""

from hookit_actors import HookResult, Observer, Record, ToolCall, ToolResult

try:
    from opentelemetry import context, metrics, trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
except ImportError as error:
    raise ImportError("hookit_actors.stock.otel needs the extra `otel`: install hookit-actors[otel]") from error

__all__ = ["OpenTelemetry"]
_BUCKETS = (0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class OpenTelemetry(Observer):
    """One span per Evaluation, and metrics. Neither holds a payload. The global providers are the default."""

    def __init__(
        self,
        *,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
        metrics_by_group: bool = False,
    ) -> None:
        self._metrics_by_group = metrics_by_group  # off by default, since each group makes its own time series
        self._tracer = trace.get_tracer("hookit_actors", tracer_provider=tracer_provider)
        meter = metrics.get_meter("hookit_actors", meter_provider=meter_provider)
        self._duration, self._queued = (
            meter.create_histogram(f"hookit.evaluation.{name}", "s", text, explicit_bucket_boundaries_advisory=_BUCKETS)
            for name, text in (("duration", "From submission to Outcome"), ("queued", "Time spent waiting for a slot"))
        )
        self._hook_duration = meter.create_histogram(
            "hookit.hook.duration", "s", "Matching and running one Hook", explicit_bucket_boundaries_advisory=_BUCKETS
        )
        self._results = meter.create_counter("hookit.hook.results", "{result}", "Originating Hook Results")

    def observe(self, record: Record) -> None:
        labels = _labels(record)
        group = {} if record.group is None else {"hookit.group": record.group}
        metric_group = group if self._metrics_by_group else {}
        self._duration.record(record.duration, {**labels, **metric_group})
        self._queued.record(record.queued, {**labels, **metric_group})
        for ref, seconds in record.hook_times.items():
            self._hook_duration.record(seconds, {"hookit.hook": ref, **metric_group})

        start = int(record.started_at * 1e9)
        end = int((record.started_at + record.duration) * 1e9)
        attributes = {**labels, **group, **_details(record)}
        span = self._tracer.start_span(
            f"hookit {record.event.name}", _parent(record), attributes=attributes, start_time=start
        )
        for result in record.outcome.results:
            about = _result_labels(result)
            self._results.add(1, {**about, **metric_group})
            code = {} if result.code is None else {"hookit.code": result.code}
            duration = {"hookit.duration": record.hook_times.get(result.hook_ref, 0.0)}
            span.add_event("hookit.result", {**about, **code, **duration}, end)
        if "error.type" in labels:
            span.set_status(trace.StatusCode.ERROR)
        span.end(end)


def _labels(record: Record) -> dict[str, str | bool]:
    outcome = record.outcome
    labels: dict[str, str | bool] = {"hookit.event": record.event.name, "hookit.outcome": outcome.native.outcome}
    if outcome.native.ask:
        labels["hookit.ask"] = True
    if outcome.native.changed:
        labels["hookit.changed"] = True
    # A Hook that says no is policy at work. One that could not answer is an error, and so is an engine fault.
    if causes := [result.cause for result in outcome.results if result.cause]:
        labels["error.type"] = causes[0]
    elif not outcome.passed and not outcome.results:
        labels["error.type"] = "engine"
    return labels


def _details(record: Record) -> dict[str, str]:
    details = {"session.id": record.session_id, "hookit.catalog": record.catalog_digest}
    if record.required_digest is not None:
        details["hookit.required"] = record.required_digest
    if isinstance(record.event, ToolCall | ToolResult):
        details["gen_ai.tool.name"] = record.event.tool_name
    return details


def _result_labels(result: HookResult) -> dict[str, str | bool]:
    labels: dict[str, str | bool] = {"hookit.hook": result.hook_ref, "hookit.outcome": result.outcome}
    if result.cause:
        labels["hookit.cause"] = result.cause
    if not result.enforced:
        labels["hookit.enforced"] = False
    return labels


def _parent(record: Record) -> context.Context | None:
    """None stands for the submitter's current span. That does not cross to a Ray node, but a `traceparent` does."""
    traceparent = (record.context.extra or {}).get("traceparent")
    return (
        TraceContextTextMapPropagator().extract({"traceparent": traceparent}) if isinstance(traceparent, str) else None
    )
