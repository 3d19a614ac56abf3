"""The Python side of the inventories. The connection reads their files too."""
