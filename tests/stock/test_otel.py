from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from hookit_actors import Engine
from hookit_actors.stock.otel import OpenTelemetry
from tests.stock.kit import LOUD, SECRET
from tests.support import CALL, catalog, hook


def test_opentelemetry_with_the_real_sdk():
    exporter, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    meters = MeterProvider(metric_readers=[reader])
    with Engine(observers=[lambda: OpenTelemetry(tracer_provider=tracers, meter_provider=meters)]) as engine:
        session = engine.session(LOUD, id="s")
        milliseconds = session.evaluate(SECRET).report.rows[0].duration_ms
        session.evaluate(CALL)
    patched, killed = exporter.get_finished_spans()
    assert (patched.name, patched.attributes["hookit.outcome"]) == ("hookit tool_result", "patch")
    assert (patched.status.is_ok, killed.status.is_ok) == (True, False)
    result = dict(patched.events[0].attributes)
    assert result.pop("hookit.duration") > 0
    assert result == {"hookit.hook": "local/a", "hookit.outcome": "patch", "hookit.code": 3}
    assert (patched.end_time - patched.start_time) / 1e6 >= milliseconds
    data = reader.get_metrics_data()
    points = {each.name: each.data.data_points for each in data.resource_metrics[0].scope_metrics[0].metrics}
    assert [point.count for point in points["hookit.evaluation.duration"]] == [1, 1]
    assert [point.attributes.get("hookit.cause") for point in points["hookit.hook.results"]] == [None, "signal"]
    assert "SECRET" not in patched.to_json() + data.to_json()


def test_spans_have_the_callers_span_as_parent_and_metrics_can_be_split_by_group():
    exporter, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    meters, house = MeterProvider(metric_readers=[reader]), catalog(rule=hook())
    observer = OpenTelemetry(tracer_provider=tracers, meter_provider=meters, metrics_by_group=True)
    with Engine(observers=[lambda: observer]) as engine:
        with tracers.get_tracer("host").start_as_current_span("request") as request:
            engine.session(LOUD, group="g", required=house).evaluate(CALL)
        closed = engine.session(catalog(), group="h")
        closed.evaluate(CALL)
        closed.close()
        closed.evaluate(CALL, context={"extra": {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}})
    killed, passed, refused = (span for span in exporter.get_finished_spans() if span.name != "request")
    parents = [span.parent and span.parent.span_id for span in (killed, passed, refused)]
    assert parents == [request.context.span_id, None, int("2" * 16, 16)]
    assert [span.attributes.get("error.type") for span in (killed, passed, refused)] == ["signal", None, "engine"]
    assert killed.attributes["hookit.required"] == house.digest
    for metric in reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics:
        groups = {point.attributes["hookit.group"] for point in metric.data.data_points}
        assert groups == ({"g"} if metric.name.startswith("hookit.hook.") else {"g", "h"})
