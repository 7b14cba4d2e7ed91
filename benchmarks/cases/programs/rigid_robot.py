"""A round robot among half-plane obstacles (robotics planner): numpy array states, math trigonometry snapped with round(), obstacle arrays rebuilt in every check, a key of concatenated str(float)."""

import math

import numpy as np

from statesearch import Problem

SIZE = 172

STRIDE = round(1200 / SIZE) / 4
TURN = 30
MARGIN = 2


def outside_shapes(point, unit=1, margin=0):
    px, py = point

    in_disc = (px - math.floor(215 / unit)) ** 2 + (py - math.floor(140 / unit)) ** 2 - math.floor(
        (28 + margin) / unit
    ) ** 2 <= 0

    in_oval = ((px - math.floor(140 / unit)) / math.floor((22 + margin) / unit)) ** 2 + (
        (py - math.floor(95 / unit)) / math.floor((48 + margin) / unit)
    ) ** 2 <= 1

    U = np.array([30, 65, 105, 70, 62]) / unit
    V = 200 / unit - np.array([45, 85, 50, 15, 40]) / unit
    in_left = (
        (py - V[0])
        <= ((V[1] - V[0]) / (U[1] - U[0])) * (px - U[0])
        + margin / unit * (1 + math.sqrt(((V[1] - V[0]) / (U[1] - U[0])) ** 2))
        and (py - V[0])
        >= ((V[4] - V[0]) / (U[4] - U[0])) * (px - U[0])
        - margin / unit * (1 + math.sqrt(((V[4] - V[0]) / (U[4] - U[0])) ** 2))
        and (py - V[4]) <= ((V[1] - V[4]) / (U[1] - U[4])) * (px - U[4])
    )
    in_right = (
        (py - V[1])
        <= ((V[2] - V[1]) / (U[2] - U[1])) * (px - U[1])
        + margin / unit * (1 + math.sqrt(((V[2] - V[1]) / (U[2] - U[1])) ** 2))
        and (py - V[2])
        >= ((V[3] - V[2]) / (U[3] - U[2])) * (px - U[2])
        - margin / unit * (1 + math.sqrt(((V[3] - V[2]) / (U[3] - U[2])) ** 2))
        and (py - V[3])
        >= ((V[4] - V[3]) / (U[4] - U[3])) * (px - U[3])
        - margin / unit * (1 + math.sqrt(((V[4] - V[3]) / (U[4] - U[3])) ** 2))
        and (py - V[4]) >= ((V[1] - V[4]) / (U[1] - U[4])) * (px - U[4])
    )
    in_notched = in_left or in_right

    U = np.array([235, 205, 235, 265]) / unit
    V = 200 / unit - np.array([170, 150, 130, 150]) / unit
    in_diamond = (
        (py - V[0])
        >= ((V[1] - V[0]) / (U[1] - U[0])) * (px - U[0])
        - margin / unit * (1 + math.sqrt(((V[1] - V[0]) / (U[1] - U[0])) ** 2))
        and (py - V[1])
        <= ((V[2] - V[1]) / (U[2] - U[1])) * (px - U[1])
        + margin / unit * (1 + math.sqrt(((V[2] - V[1]) / (U[2] - U[1])) ** 2))
        and (py - V[2])
        <= ((V[3] - V[2]) / (U[3] - U[2])) * (px - U[2])
        + margin / unit * (1 + math.sqrt(((V[3] - V[2]) / (U[3] - U[2])) ** 2))
        and (py - V[3])
        >= ((V[0] - V[3]) / (U[0] - U[3])) * (px - U[3])
        - margin / unit * (1 + math.sqrt(((V[0] - V[3]) / (U[0] - U[3])) ** 2))
    )

    U = (
        np.array(
            [
                90,
                90 - 70 * math.cos(math.radians(35)),
                90 - 70 * math.cos(math.radians(35)) + 12 * math.cos(math.radians(55)),
                90 + 12 * math.cos(math.radians(55)),
            ]
        )
        / unit
    )
    V = (
        200 / unit
        - np.array(
            [
                180,
                180 - 70 * math.sin(math.radians(35)),
                180 - 70 * math.sin(math.radians(35)) - 12 * math.sin(math.radians(55)),
                180 - 12 * math.sin(math.radians(55)),
            ]
        )
        / unit
    )
    in_plank = (
        (py - V[0])
        >= ((V[1] - V[0]) / (U[1] - U[0])) * (px - U[0])
        - margin / unit * (1 + math.sqrt(((V[1] - V[0]) / (U[1] - U[0])) ** 2))
        and (py - V[1])
        <= ((V[2] - V[1]) / (U[2] - U[1])) * (px - U[1])
        + margin / unit * (1 + math.sqrt(((V[2] - V[1]) / (U[2] - U[1])) ** 2))
        and (py - V[2])
        <= ((V[3] - V[2]) / (U[3] - U[2])) * (px - U[2])
        + margin / unit * (1 + math.sqrt(((V[3] - V[2]) / (U[3] - U[2])) ** 2))
        and (py - V[3])
        >= ((V[0] - V[3]) / (U[0] - U[3])) * (px - U[3])
        - margin / unit * (1 + math.sqrt(((V[0] - V[3]) / (U[0] - U[3])) ** 2))
    )

    if in_disc or in_oval or in_notched or in_diamond or in_plank:
        return False
    return True


def allowed(pose, unit=1, margin=0):
    wide = math.floor(300 / unit)
    tall = math.floor(200 / unit)
    if pose[0] < 0 or pose[0] > wide or pose[1] < 0 or pose[1] > tall:
        return False
    return outside_shapes(pose[0:2], unit, margin)


def snap(point, facing, stride=0.5, turn=30):
    px, py = point
    px = round(px / stride) * stride
    py = round(py / stride) * stride
    facing = round(facing / turn) * turn
    return [px, py, facing]


def span(one, two):
    ax, ay = one
    bx, by = two
    return math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)


def make():
    dest = np.array([8, 8])

    def fan(pose):
        for k in range(12):
            px, py, facing = pose
            angle = math.radians((TURN * k + facing) % 360)
            qx = STRIDE * math.cos(angle) + px
            qy = STRIDE * math.sin(angle) + py
            moved = np.array(snap([qx, qy], angle, STRIDE, TURN))
            if allowed(moved, 1, MARGIN):
                yield k, moved

    # A snapped diagonal covers root two strides for the price of one, hence the divisor.
    return Problem.from_functions(
        np.array(snap([288, 188], 0, STRIDE, TURN)),
        fan,
        lambda pose: span(pose[0:2], dest) <= 3 * STRIDE,
        step_cost=lambda pose, k, moved: STRIDE,
        heuristic=lambda pose: max(0.0, span(pose[0:2], dest) - 3 * STRIDE) / 1.4143,
        state_key=lambda pose: str(pose[0]) + str(pose[1]),
    )


KIND = "solve"
EXPECTED = 295.75
