"""What the tests of HAProxy and nginx share."""

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from support import numbers

NUMS = numbers(1_000_000)


def predict(stub, times):
    for _ in range(times):
        assert stub.Predict(pb.PredictRequest(nums=[1, 5, 2]), timeout=10).prediction.margin == -2


def serving_and_idle(replicas):
    serving, idle = sorted(replicas, key=lambda replica: -replica.started("Trace"))
    assert (serving.started("Trace"), idle.started("Trace")) == (1, 0)
    return serving, idle
