"""The classifier beside scikit-learn's semi-supervised ones, on the data sets that it ships."""

import warnings

import numpy as np
from scenes import means, print_table
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from semilabel.core.estimators import SemilabeledBaggingClassifier

NAMES, DRAWS = ("iris", "wine", "breast_cancer", "digits"), 20


def trial(name, per_class, seed):
    x, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    x, y, rng = StandardScaler().fit_transform(x), np.full(len(x), -1), np.random.default_rng(seed)
    for each in np.unique(truth):
        y[rng.choice(np.flatnonzero(truth == each), per_class, replace=False)] = each
    estimators = {
        "Self-training": SelfTrainingClassifier(LogisticRegression(max_iter=1000)),
        "Label spreading": LabelSpreading("knn"),
        "Semilabel": SemilabeledBaggingClassifier(random_state=seed),
    }
    return {
        title: 100 * each.fit(x, y).score(x[y < 0], truth[y < 0])
        for title, each in estimators.items()
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for count in (3, 10):
        rows = {
            name: means({seed: trial(name, count, seed) for seed in range(DRAWS)}) for name in NAMES
        }
        print_table(f"{count} labels a class", {**rows, "mean": means(rows)})
