"""The array libraries under one set of names."""

import functools
from types import SimpleNamespace as Framework

import numpy as np
import pytest


def _numpy(device):
    return Framework(xp=np, put=np.array, get=np.asarray)


def _cupy(device):
    cupy = pytest.importorskip("cupy")
    return Framework(xp=cupy, put=cupy.array, get=cupy.asnumpy)


def _torch(device):
    torch = pytest.importorskip("torch")
    return Framework(
        xp=torch,
        put=lambda x: torch.tensor(np.array(x), device=device),
        get=lambda x: x.detach().cpu().numpy(),
        grad=torch.func.grad,
        jvp=lambda f, x, v: torch.func.jvp(f, (x,), (v,))[1],
        vmap=torch.func.vmap,
        jit=lambda f: f,
    )


def _jax(device):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    return Framework(
        xp=jax.numpy,
        jax=jax,
        put=lambda x: jax.device_put(np.array(x), jax.devices(device)[0]),
        get=np.asarray,
        grad=jax.grad,
        jvp=lambda f, x, v: jax.jvp(f, (x,), (v,))[1],
        vmap=jax.vmap,
        jit=jax.jit,
    )


@functools.cache
def open_framework(name_and_device):
    name, device = name_and_device.split("-")
    framework = {"numpy": _numpy, "cupy": _cupy, "torch": _torch, "jax": _jax}[name](device)
    framework.name, framework.device = name, device
    return framework
