"""OpenTelemetry spans and metrics. Needs the extra `otel`."""

from hookit_actors import Observer, Record, ToolCall, ToolResult

try:
    from opentelemetry import metrics, trace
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
    ) -> None:
        self._tracer = trace.get_tracer("hookit_actors", tracer_provider=tracer_provider)
        meter = metrics.get_meter("hookit_actors", meter_provider=meter_provider)
        self._duration, self._queued = (
            meter.create_histogram(f"hookit.evaluation.{name}", "s", text, explicit_bucket_boundaries_advisory=_BUCKETS)
            for name, text in (("duration", "From submission to Outcome"), ("queued", "Time spent waiting for a slot"))
        )
        self._results = meter.create_counter("hookit.hook.results", "{result}", "Originating Hook Results")

    def observe(self, record: Record) -> None:
        event, outcome = record.event, record.outcome
        labels: dict[str, str | bool] = {"hookit.event": event.name, "hookit.outcome": outcome.native.outcome}
        if outcome.native.ask:
            labels["hookit.ask"] = True
        if outcome.native.changed:
            labels["hookit.changed"] = True
        self._duration.record(record.duration, labels)
        self._queued.record(record.queued, labels)

        details = {"session.id": record.session_id, "hookit.catalog": record.catalog_digest}
        if record.required_digest is not None:
            details["hookit.required"] = record.required_digest
        if record.group is not None:
            details["hookit.group"] = record.group
        if isinstance(event, ToolCall | ToolResult):
            details["gen_ai.tool.name"] = event.tool_name
        start, end = int(record.started_at * 1e9), int((record.started_at + record.duration) * 1e9)
        span = self._tracer.start_span(f"hookit {event.name}", attributes={**labels, **details}, start_time=start)
        for result in outcome.results:
            about: dict[str, str | int] = {"hookit.hook": result.hook_ref, "hookit.outcome": result.outcome}
            if result.cause:
                about["hookit.cause"] = result.cause
            if not result.enforced:
                about["hookit.enforced"] = False
            self._results.add(1, about)
            span.add_event("hookit.result", about | ({} if result.code is None else {"hookit.code": result.code}), end)
        # A Hook that says no is policy at work. One that could not answer is an error, and so is an engine fault.
        if any(result.cause for result in outcome.results) or not (outcome.passed or outcome.results):
            span.set_status(trace.StatusCode.ERROR)
        span.end(end)
