"""Fit the paper's stacked mixtures with scikit-learn, on Heedful's own features, and print how each variant does on dev.

cargo run --release --example gmm_features -- CORPUS | python scripts/paper_gmm.py
"""

import sys

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture

CLASSES = ["protest", "speech", "emotional_speech", "music", "noise"]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def relative_log_likelihoods(mixtures: list[GaussianMixture], frames: Floats) -> Floats:
    likelihoods = np.column_stack([mixture.score_samples(frames) for mixture in mixtures])
    best_other = [np.delete(likelihoods, own, axis=1).max(axis=1) for own in range(len(mixtures))]
    return np.asarray(likelihoods - np.column_stack(best_other), dtype=np.float64)


def figures(said: Flags, protest: Flags) -> str:
    recall, false_positives = said[protest].mean(), said[~protest].mean()
    return f"{(recall + 1 - false_positives) / 2:.3f} | {recall:.3f} | {false_positives:.3f}"


def main() -> None:
    rows = [line.split(",") for line in sys.stdin]
    train, classes = np.array([row[0] == "train" for row in rows]), np.array([row[1] for row in rows])
    frames, protest = np.array([row[2:] for row in rows], dtype=np.float64), classes[~train] == "protest"
    print("| Gaussians for each class | AUC | Decided by | Balanced accuracy | Recall | False positives |")
    print("| --- | --- | --- | --- | --- | --- |")
    for components, covariance in [(2, "diag"), (2, "full"), (32, "diag")]:
        mixtures = [
            GaussianMixture(components, covariance_type=covariance, random_state=1).fit(
                frames[train & (classes == name)]
            )
            for name in CLASSES
        ]
        union = relative_log_likelihoods(mixtures, frames[train]).reshape(-1, 1)
        stack = GaussianMixture(2, random_state=1, tol=1e-5, max_iter=500).fit(union)
        relative = relative_log_likelihoods(mixtures, frames[~train])[:, 0]
        upper = int(stack.means_.argmax())
        in_upper = (stack.predict(relative.reshape(-1, 1)) == upper) | (relative > stack.means_[upper, 0])
        start = f"| {components}, {covariance} | {roc_auc_score(protest, relative):.3f} |"
        means = " and ".join(f"{mean:.1f}" for mean in np.sort(stack.means_.ravel()))
        print(f"{start} The free stack, with means {means} | {figures(in_upper, protest)} |")
        print(f"{start} The likeliest class | {figures(relative > 0, protest)} |")


if __name__ == "__main__":
    main()
