"""Says how a map was made, in a paragraph that can be pasted into a paper."""

from __future__ import annotations

from collections.abc import Sequence

from ...geometry.ground_area import distance_text
from ...imagery.mappable import Mappable
from ...imagery.products.known import PRODUCTS
from ...imagery.reading.stack import Stack
from ...labels.classes import SortedLabels
from ...labels.labelled_pixels import LabelledPixels
from ...legend import Provenance
from ...model.adapted import AdaptedStack
from ...model.model import Model
from ...runtime.translation import tr
from ...runtime.version import version
from ..postprocessing import Postprocessing


def provenance_of(
    model: Model,
    image: Mappable,
    pixels: LabelledPixels | None,
    postprocessing: Postprocessing,
    place: str,
    job: str,
) -> Provenance:
    """Describes how a map was made. An empty `job` means that a saved `model` was applied."""
    sentences = [
        tr("The map was made with Semilabel {version} from {image}, in pixels of {size}.").format(
            version=version(),
            image=tr(" and ").join(map(_describe_image, image.parts)),
            size=distance_text(image.grid, 1),
        ),
        *_describe_learning(model, pixels, job),
    ]
    if isinstance(image, AdaptedStack) and image.correction:
        sentences.append(tr("The image's brightness was first matched to the model's."))
    papers = [model.method]
    if model.extractor.encoder:
        sentences.append(tr("Its features included those of DINOv2-small (Oquab et al. 2023)."))
        papers.append("encoder")
    if bias := model.settings.get("class_bias"):
        sentences.append(
            tr("The log odds of classes were shifted by eye ({bias}).").format(bias=bias)
        )
    if postprocessing.smallest_patch > 1:
        sentences.append(sieving_sentence(postprocessing.smallest_patch))
    if postprocessing.edits and postprocessing.edits.features:
        sentence = tr("Places whose class was then edited in the map: {count}.")
        sentences.append(sentence.format(count=len(postprocessing.edits.features)))
    return Provenance(
        job or (tr("Change") if model.pair else tr("Land cover")),
        place or image.title,
        " ".join(sentences),
        _credits(image.parts),
        papers,
        _used_settings(model, image, pixels.labels if pixels else None),
    )


def sieving_sentence(smallest_patch: int) -> str:
    """The sentence that tells, in a map's methods, that its small patches were sieved."""
    sentence = tr("Patches of under {count} pixels were given to their largest neighbour.")
    return sentence.format(count=smallest_patch)


def _describe_image(stack: Stack) -> str:
    dates = sorted({str(band.date) for band in stack.bands if band.date})
    text = tr("{count} bands of “{title}”") if len(stack.bands) > 1 else tr("one band of “{title}”")
    text = text.format(count=len(stack.bands), title=stack.title)
    if len(dates) > 1:
        span = tr("{text} ({count} dates, from {first} to {last})")
        return span.format(text=text, count=len(dates), first=dates[0], last=dates[-1])
    return f"{text} ({dates[0]})" if dates and dates[0] not in stack.title else text


def _describe_learning(model: Model, pixels: LabelledPixels | None, job: str) -> list[str]:
    method = tr("semilabeled bagging (Chi and Bruzzone 2005)")
    if model.method == "bkmsvm":
        method = tr("BKM-SVM (Bian et al. 2011)")
    if model.settings.get("method") == "kmeans":
        method = tr("a variant of {method} that starts from plain k-means").format(method=method)
    if not job:
        sentence = tr("The classifier was a saved model, trained earlier by {method}.")
        return [sentence.format(method=method)]
    count = len(set(pixels.features.tolist())) if pixels else 0
    labels = tr("{count} labelled features") if count > 1 else tr("one labelled feature")
    labels = labels.format(count=count)
    if model.method == "bkmsvm":
        sentences = [tr("The image was clustered by {method}.").format(method=method)]
        if pixels:
            sentences.append(tr("The clusters were named from {labels}.").format(labels=labels))
        return sentences
    sources = [labels] if pixels else []
    if model.old_classes:
        sources.append(tr("an earlier map"))
    if model.pair:
        sources.append(tr("a comparison of the two dates"))
    if model.settings.get("ratio") != 0 and model.settings.get("members") != 1:
        sources.append(tr("the image's unlabelled pixels"))
    sentence = tr("The classifier was trained by {method}, on {sources}.")
    sentences = [sentence.format(method=method, sources=tr(" and ").join(sources))]
    if model.old_classes:
        sentences.append(tr("Ground kept its earlier class unless another was clearly likelier."))
    return sentences


def _credits(stacks: Sequence[Stack]) -> str:
    """The credit lines of the products whose names occur in the acquisitions' titles."""
    rows = [row for stack in stacks for each in stack.acquisitions for row in each.data]
    credits = []
    for product in PRODUCTS:
        own = [
            row
            for row in rows
            if any(part.startswith(product.name) for part in row.acquisition.split(", "))
        ]
        if own and product.credit:
            years = ", ".join(sorted({str(row.date.year) for row in own if row.date}))
            credits.append(product.credit.format(years=years).replace(" .", "."))
    return " ".join(dict.fromkeys(credits))


def _used_settings(
    model: Model, image: Mappable, labels: SortedLabels | None
) -> list[tuple[str, str]]:
    facts = [(tr("Image"), image.title)]
    if not model.pair:
        facts.append((tr("Bands used"), f"{len(model.bands)} / {model.band_count}"))
    if labels:
        facts.append(
            (tr("Labels"), f"{labels.name} ({labels.field})" if labels.field else labels.name)
        )
    unused = set()
    if model.settings.get("learner") != "mlp":
        unused.add("hidden_units")
    if model.old_classes:
        unused.update(("members", "ratio", "threshold"))
    for name, value in model.settings.items():
        if name not in unused:
            facts.append((name.upper(), tr("automatic") if value is None else str(value)))
    return facts
