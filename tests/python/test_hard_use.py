"""Robots, solvers with constraints, controllers and a caller's functions: on odd inputs, from many
threads, across a fork, and for a long time."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import frit
import numpy as np
import pytest
from mpc_cases import HAND, PANDA, READY, panda, slider
from numpy.testing import assert_allclose, assert_array_equal
from urdf_text import link, urdf

gpu = pytest.mark.gpu
ONE = np.ones((1, 1, 1))


def on(*marks):
    kinds = ["numpy-cpu", pytest.param("cupy-cuda", marks=[gpu, *marks])]
    return pytest.mark.parametrize("framework", kinds, indirect=True)


# Each takes a framework's `put` and a batch of states near READY, and gives results and infos.


def dynamics(put, x):
    return panda().forward_dynamics(put(x), put(x), put(x), info=True)


def inverse_kinematics(put, x):
    return panda().inverse_kinematics(put(x[:, :3] + np.array([0.4, 0.5, 0.3])), HAND, info=True)


def quadratic_program(put, x):
    return frit.solve_qp(put(np.eye(7)), put(x), put(np.ones(7)), put(-1.0), info=True)


def constrained_lqr(put, x):
    A, linear, limit = put(ONE), put(0 * ONE[0]), put(0.5 * ONE[0])
    problem = A, A, A, A, linear, linear, put(x[..., None])
    return frit.lqr_constrained(*problem, u_upper=limit, info=True)[1:]


def own_function(put, x):
    following, _, _, info = slider()(put(x[:, :2]), put(x[:, 2:3]), info=True)
    return following, info


CALLS = [dynamics, inverse_kinematics, quadratic_program, constrained_lqr, own_function]


def near_ready(rng, count):
    return READY + rng.uniform(-0.1, 0.1, (count, 7))


# ---- Odd inputs ----


@on(pytest.mark.sanitize)
@pytest.mark.parametrize("call", CALLS)
def test_wild_items_leave_the_rest_alone(framework, call, rng):
    x = near_ready(rng, 11)
    expected, _ = map(framework.get, call(framework.put, x))
    x[1::2, 0] = np.nan, np.inf, -np.inf, 1e300, -1e150
    found, info = map(framework.get, call(framework.put, x))
    assert_array_equal(found[::2], expected[::2])
    assert not info[::2].any()
    if call is not own_function:  # which has no check of its own
        assert (info[1:6:2] > 0).all() and np.isfinite(found[info <= 0]).all()


@on()
@pytest.mark.parametrize("call", CALLS)
def test_an_empty_batch(framework, call, rng):
    one, _ = call(framework.put, near_ready(rng, 1))
    none, info = call(framework.put, near_ready(rng, 0))
    assert none.shape == (0, *one.shape[1:]) and info.shape == (0,)


def test_a_robot_without_joints(tmp_path):
    (tmp_path / "rigid.urdf").write_text(urdf(link("base", 1)))
    rigid, nothing = frit.Robot.from_urdf(tmp_path / "rigid.urdf"), np.zeros(0)
    assert_array_equal(rigid.pose(nothing, "base"), [0, 0, 0, 0, 0, 0, 1])
    assert rigid.forward_dynamics(nothing, nothing, nothing, check=True).shape == (0,)
    assert rigid.inverse_kinematics(np.zeros(3), "base", check=True).shape == (0,)
    with pytest.raises(ValueError, match="no joint to drive"):
        frit.MPC(rigid, "base", dt=0.1)


def test_what_is_too_large_is_refused_under_a_cap_on_memory(python):
    python("""
        import resource, frit, numpy as np, pytest
        from mpc_cases import HAND, READY, panda, slider
        robot, own, one = panda(), slider(), np.ones((1, 1, 1))
        cost_and_model = one, one, one, one, one[0], one[0]
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + (1 << 29),) * 2)
        def many(x, count):
            return np.broadcast_to(x, (count, *np.shape(x)))

        for error, call in [
            (MemoryError, lambda: robot.mass_matrix(many(READY, 10**9))),
            (ValueError, lambda: robot.rollout(READY, READY, many(READY, 10**9), 0.01)),
            (ValueError, lambda: robot.pose(READY, [HAND] * 10**4)),
            (ValueError, lambda: frit.Robot.from_urdf("/dev/zero")),
            (ValueError, lambda: frit.solve_qp(many(many(1.0, 10**5), 10**5), many(1.0, 10**5))),
            (MemoryError, lambda: frit.lqr_constrained(*cost_and_model, many([1.0], 2**23))),
            (MemoryError, lambda: frit.MPC(robot, HAND, dt=0.01, batch=2**31 - 1, device="cpu")),
            (MemoryError, lambda: frit.MPC(robot, HAND, dt=0.01, batch=10**4, device="cpu")),
            (ValueError, lambda: frit.MPC(robot, HAND, dt=0.01, knots=10**6, device="cpu")),
            (MemoryError, lambda: own(many([0.0, 0], 10**10), [0.0])),
        ]:
            with pytest.raises(error):
                call()
        frit.MPC(robot, HAND, dt=0.01, device="cpu").step(READY, 0 * READY, check=True)
    """)


# ---- Threads and forks ----


def at_once(function, count=6):
    """function(i) on threads that start together."""
    start = Barrier(count)

    def when_all_are_ready(i):
        start.wait()
        return function(i)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(when_all_are_ready, range(count)))


@on()
@pytest.mark.parametrize("call", CALLS)
def test_threads_get_their_own_answers(framework, call, rng):
    batches = [near_ready(rng, 33) for _ in range(6)]

    def answers(i):
        return [framework.get(call(framework.put, batches[i])[0]) for _ in range(10)]

    for i, found in enumerate(at_once(answers)):
        assert_array_equal(found, answers(i))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=gpu)])
def test_threads_make_and_step_controllers_of_one_new_robot(device):
    frit.MPC(panda(), HAND, dt=0.01, knots=4, device=device)  # compiles with no thread in its way
    robot = frit.Robot.from_urdf(PANDA, locked={"panda_finger_joint1": 0})

    def reach(i):
        mpc = frit.MPC(robot, HAND, dt=0.01, knots=4, device=device)
        mpc.set(position_targets=[0.4, 0.05 * i, 0.3])
        q, v = READY, np.zeros(7)
        for _ in range(10):
            q, v = robot.step(q, v, mpc.step(q, v, check=True), 0.01)
        return q

    assert_array_equal(at_once(reach), [reach(i) for i in range(6)])


def test_threads_take_turns_at_one_controller():
    """The model is linear and no limit binds, so a step's answer depends on its state alone."""
    mpc = frit.MPC(slider(), knots=4, dtype=float, device="cpu")
    mpc.set(state_targets=0, control_weights=1)
    found = at_once(lambda i: [mpc.step([i, 0.0], check=True)[0] for _ in range(100)])
    assert_allclose(found, np.outer(range(6), [found[1][0]] * 100), atol=1e-6)
    assert found[1][0] < -0.01


def test_a_fork_while_other_threads_step_and_define(python):
    python("""
        import os, signal, sys, threading, warnings
        import frit, numpy as np
        from mpc_cases import HAND, READY, SLIDER, panda
        from test_hard_use import CALLS
        warnings.simplefilter("ignore", DeprecationWarning)  # of forks in a process with threads
        sys.setswitchinterval(1e-5)

        mpc = frit.MPC(panda(), HAND, dt=0.01, batch=8, device="cpu")
        x = np.tile(READY, (8, 1))
        expected = [call(np.array, x)[0] for call in CALLS]
        shapes = dict(inputs={"x": "2", "u": "1"}, outputs={"next": "2", "A": "2,2", "B": "2,1"})
        def step():
            mpc.step(x, 0 * x, check=True)
        def define():
            frit.define("slider", SLIDER, **shapes, derivative=lambda *_: None)
        def keep_on(work):
            while busy:
                work()

        busy = True
        threads = [threading.Thread(target=keep_on, args=[work]) for work in (step, define)]
        [thread.start() for thread in threads]
        status = 0
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(20)
                step(), define()
                os._exit(any((call(np.array, x)[0] != y).any() for call, y in zip(CALLS, expected)))
            if status := os.waitpid(child, 0)[1]:
                break
        busy = False
        assert status == 0
    """)


def test_a_fork_waits_for_a_lock_that_was_made_while_it_waited_for_another(python):
    python("""
        import os, threading, time, warnings
        from frit import _locks
        warnings.simplefilter("ignore", DeprecationWarning)  # of forks in a process with threads
        first, later, held = _locks.new_lock(), [], threading.Event()
        def work():
            with first:
                held.set()
                time.sleep(0.1)  # for the fork to begin
                later.append(_locks.new_lock())
                later[0].acquire()
            time.sleep(0.1)
            later[0].release()

        threading.Thread(target=work).start()
        held.wait()
        if (child := os.fork()) == 0:
            os._exit(not later[0].acquire(blocking=False))
        assert os.waitpid(child, 0)[1] == 0
    """)


COLD_KERNEL = """
    import os, signal, threading, time, warnings
    import frit
    from frit._define.compiler import Code
    from mpc_cases import slider
    from test_hard_use import at_once
    warnings.simplefilter("ignore", DeprecationWarning)  # of forks in a process with threads
    compiling, count, address = threading.Event(), [], Code.address
    def slowly(*arguments):
        count.append(1), compiling.set(), time.sleep(0.2)
        return address(*arguments)
    Code.address = slowly
    function = slider()
    def call(_=None):
        return function([1.0, 0], [0.0])[0][0]
"""


def test_threads_that_want_one_new_kernel_make_it_once(python):
    python(COLD_KERNEL + "    assert at_once(call) == [1] * 6 and len(count) == 1")


def test_threads_that_are_first_to_open_a_device_share_it(python):
    python("""
        import time
        import frit
        from frit.op._library import Device
        from test_hard_use import at_once
        make = Device.make
        Device.make = lambda *arguments: time.sleep(0.1) or make(*arguments)  # as a GPU takes long
        operators = at_once(lambda i: frit.op.diagonal([float(i)]))
        assert sum(operators[1:], operators[0]) @ [1.0] == 15
    """)


def test_a_forked_child_does_not_wait_for_its_parents_kernel(python):
    program = """
    threading.Thread(target=call).start()
    compiling.wait()
    if (child := os.fork()) == 0:
        signal.alarm(30)
        os._exit(int(call() != 1))
    assert os.waitpid(child, 0)[1] == 0
    """
    python(COLD_KERNEL + program)


# ---- Long lives ----


def test_a_definition_with_a_new_derivative_loads_no_new_code(python):
    python("""
        import frit
        from mpc_cases import SLIDER
        shapes = dict(inputs={"x": "2", "u": "1"}, outputs={"next": "2", "A": "2,2", "B": "2,1"})
        loaded = set()
        for _ in range(5):
            frit.define("slider", SLIDER, **shapes, derivative=lambda *_: None)([0.0, 0], [0.0])
            loaded.add(open("/proc/self/maps").read().count("frit-output"))
        assert len(loaded) == 1 and 0 not in loaded
    """)


@pytest.mark.full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("steps, controllers", [(1_000_000, 1), (3, 3000)])
def test_controllers_take_no_more_memory_as_they_go(python, steps, controllers):
    """Less than a byte for each of a million steps, and 300 for each of 3000 controllers."""
    python(f"""
        import resource, frit, numpy as np
        from mpc_cases import slider

        def run(steps, controllers):
            for _ in range(controllers):
                mpc = frit.MPC(slider(), knots=3, device="cpu")
                mpc.set(control_lower=-1, control_upper=1)
                state = np.zeros(2)
                for step in range(steps):
                    if step % 100 == 0:
                        mpc.set(state_targets=[(-1) ** (step // 100), 0])
                    state += 0.1 * np.array([state[1], mpc.step(state, check=True)[0]])
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in KiB

        warm = run(200, 20)
        assert run({steps}, {controllers}) - warm < 900
    """)
