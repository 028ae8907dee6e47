"""Each worked example runs, and its conclusion holds."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "scripts" / "examples"

CONCLUSIONS = {
    "ratings-three-ways": ["which.min(errors) == 2", "all(errors < 0.7)"],
    "bias-and-variance": [
        "best_degree == 3",
        "all(diff(errors$training) < 0)",
        "errors$validation[12] > 2 * errors$validation[3]",
    ],
    "stepwise-lasso-elastic-net": [
        "all(diff(results[, 'error']) < 0)",
        "results['elastic_net', 'real'] > results['lasso', 'real']",
    ],
    "messy-file": ["nrow(rides) == 118", "all(abs(effects[-1] / c(6, -40, 60) - 1) < 0.15)"],
    "p-hacking": ["length(suspects) >= 5", "after_correction == 0", "replicated <= 1"],
    "three-heads": ["isTRUE(all.equal(exact, 14))", "interval[1] < 14 && 14 < interval[2]"],
    "ab-test": [
        "result$conf.int[1] > 0",
        "abs(false_alarms['once'] - 0.05) < 0.015",
        "false_alarms['peeking'] > 0.15",
    ],
    "blocked-factorial": [
        "identical(active, c('heat', 'acid'))",
        "noise['blocked'] < noise['unblocked'] / 3",
    ],
    "bandit": [
        "results['bandit', 'clicks'] > 1.25 * results['fixed', 'clicks']",
        "results['bandit', 'share_of_best'] > 0.8",
    ],
    "fitting-distributions": [
        "all(checks[-2, 'distance'] < 0.1)",
        "checks['wrong', 'distance'] > 0.5",
        "checks['weibull', 'AIC'] < checks['wrong', 'AIC']",
    ],
    "queues": [
        "isTRUE(all.equal(waits['M/M/1', 'formula'], 0.7 / (1 - 0.7)))",
        "all(abs(waits[, 'simulated'] / waits[, 'formula'] - 1) < 0.1)",
    ],
}


@pytest.mark.parametrize("name", CONCLUSIONS)
def test_conclusion(run, name):
    run("pdf(NULL)")
    assert run((EXAMPLES / f"{name}.R").read_text(encoding="utf-8"))
    assert [claim for claim in CONCLUSIONS[name] if run(f"cat({claim})") != "TRUE"] == []
