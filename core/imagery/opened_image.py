"""The files of an image, or of a pair of dates, and the scene that they make."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..inputs import Image, sources_of
from ..runtime.feedback import Progress
from ..runtime.sources import FileStamps
from ..settings import ChangeSettings, check_settings, check_type
from .opening import open_image
from .pairs.pairing import pair_scenes, transform_for, without_limits
from .sampling.scene import Scene, sample_scene


class OpenedImage:
    """One image or, with the settings of a `pair`, two dates. `stacks` has one for each."""

    def __init__(
        self,
        images: Sequence[Image],
        pair: ChangeSettings | None,
        threads: int | None,
        progress: Progress,
        is_draft: bool = False,
    ) -> None:
        for image in images:
            check_type("image", image, Image)
        check_settings(threads=threads)
        self._images = images
        self._pair = pair
        self._threads = threads
        self.stacks = [
            open_image(without_limits(image) if pair else image, step, is_draft=is_draft)
            for image, step in zip(images, progress.split(*[1] * len(images)))
        ]

    def stamp_files(self) -> FileStamps:
        """Stamps of its files, which tell later whether any has been replaced."""
        paths = [row.path for stack in self.stacks for row in stack.table.rows]
        return FileStamps({*paths, *(os.fspath(each) for each in sources_of(*self._images))})

    def scene(self, real_values: Sequence[Sequence[float]], progress: Progress) -> Scene:
        """Samples the image. `real_values` has, for each stack, the data that looked like fill."""
        *sampling, pairing = progress.split(*[1] * len(self.stacks), 2 if self._pair else 0)
        scenes = []
        for at, (stack, real, step) in enumerate(zip(self.stacks, real_values, sampling)):
            if self._pair:
                progress.info(("BEFORE:", "AFTER:")[at])
            stack = stack.with_as_data(real, step) if real else stack
            scenes.append(sample_scene(stack, self._images[at].gaps, self._threads, step))
        if self._pair:
            return pair_scenes(
                scenes[0], scenes[1], self._images, transform_for(self._pair), pairing
            )
        return scenes[0]

    def close(self) -> None:
        """Closes its files."""
        for stack in self.stacks:
            stack.close()
