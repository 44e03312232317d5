"""Adds the provider to the Processing toolbox and the panel to the window, and removes
them again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon

# First, since QGIS's reload keeps the subpackages, and Python would then start inside one of them.
from . import core  # noqa: F401
from .algorithms.base import ICONS
from .algorithms.network import QgisNetwork
from .algorithms.provider import SemilabelProvider
from .core.runtime.network import Network, use_network
from .core.runtime.translation import tr, use_language

if TYPE_CHECKING:
    from .panel.dock import LabellingDock


class SemilabelPlugin:
    """`iface` is QGIS's window, or None in `qgis_process`."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: SemilabelProvider | None = None
        self.dock: LabellingDock | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            use_language(QgsApplication.locale())
            use_network(QgisNetwork())
            self._provider = SemilabelProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .panel.dock import LabellingDock  # qgis_process has no use for the widgets

        self.initProcessing()
        self.dock = LabellingDock(
            QgsProject.instance(), self._iface.mapCanvas(), self._iface.mainWindow()
        )
        self._iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.hide()
        button = self.dock.toggleViewAction()
        button.setIcon(QIcon(str(ICONS / "semilabel.svg")))
        button.setToolTip(tr("Semilabel: label an image, and watch the map change"))
        self._iface.addToolBarIcon(button)
        self._iface.addPluginToRasterMenu("Semilabel", button)
        self.dock.restore()

    def unload(self) -> None:
        if self.dock is not None:
            self.dock.shut_down()
            self._iface.removeToolBarIcon(self.dock.toggleViewAction())
            self._iface.removePluginRasterMenu("Semilabel", self.dock.toggleViewAction())
            self._iface.removeDockWidget(self.dock)
            self.dock.deleteLater()
            self.dock = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            use_network(Network())
            self._provider = None
