import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from lda_conj.cli.app import app


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """Ninety answers on three themes. Row 4 is blank, and row 5 looks like a formula."""
    rng = np.random.default_rng(0)
    themes = ["doctor nurse clinic patient", "tax budget deficit debt", "school teacher pupil lesson"]
    answers = ["The " + " ".join(rng.choice(themes[d % 3].split(), 8)) for d in range(90)]
    answers[4], answers[5] = "", "=school(lesson)"
    columns = {"code": [f"{d:03}" for d in range(90)], "answer": answers, "change": -1 - np.arange(90) % 3}
    path = tmp_path_factory.mktemp("survey") / "survey.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def results(cli, survey, tmp_path_factory):
    """The folder of a finished fit. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("fit") / "results"
    cli("fit", survey, "--id-column", "code", "--topics", 3, "--sweeps", 60, "--seed", 4, "--out", folder)
    return folder
