"""Imported only under torch.compile, since it loads the compiler.

The compiler's front end refuses a function that has a forward-mode derivative. Its back end traces through one.
"""

import torch

from myscan.torch import _autograd

differentiable_scan = torch.compiler.allow_in_graph(_autograd.differentiable_scan)
