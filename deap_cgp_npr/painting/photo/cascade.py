"""One of OpenCV's cascades, kept within this package's number of threads.

Import this only to find faces, since OpenCV is slow to load.
"""

from pathlib import Path
from typing import Any

import cv2

from ...backends.threads import thread_count


class Cascade:
    def __init__(self, path: Path) -> None:
        self._classifier = cv2.CascadeClassifier(str(path))

    def detectMultiScale(self, *arguments: Any) -> Any:
        """Return what OpenCV's does. Its number of threads is the user's too, and so is put back."""
        theirs = cv2.getNumThreads()
        if theirs <= thread_count():
            return self._classifier.detectMultiScale(*arguments)
        # Only 0 leaves its pool alone. Shrinking that hangs in a forked child, which lacks the threads.
        cv2.setNumThreads(0)
        try:
            return self._classifier.detectMultiScale(*arguments)
        finally:
            cv2.setNumThreads(theirs)
