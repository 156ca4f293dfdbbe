"""Kernels that score quartet trees and search among them.

A tree of n leaves is `links`, an array of 2n - 2 rows of three neighbours. Rows below n are the
leaves, which use their first slot and hold -1 in the others.

The cost of a tree is a sum over its inner nodes, and a node's share depends only on the size and
the *cut* of its three branches, a cut being the total distance between the leaves of a branch and
all the others. Moving a subtree past one node changes a single cut. One walk over the tree thus
prices every place to which a subtree could be transferred, in O(n) for all of them.

Distances are integers here, so costs never drift and two runs agree exactly or not at all.
"""

import math

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.kernels.jit import helper, inline, kernel

# What a walk notes about each node, as the columns of one array.
PARENT, SIZE, CUT, REACH, CHANGE = range(5)
# A place that costs this many temperatures more than the best is never drawn.
NEGLIGIBLE = 20.0


@kernel
def cost_bounds(distances: Floats) -> tuple[float, float]:
    """The sums, over all quartets, of the cheapest and of the dearest of their three pairings."""
    n = len(distances)
    least = most = 0.0
    for u in range(n):
        for v in range(u):
            # Partial sums keep the rounding error small over billions of quartets.
            low = high = 0.0
            for w in range(v):
                for x in range(w):
                    first = distances[u, v] + distances[w, x]
                    second = distances[u, w] + distances[v, x]
                    third = distances[v, w] + distances[u, x]
                    low += min(first, second, third)
                    high += max(first, second, third)
            least += low
            most += high
    return least, most


@inline
def node_cost(a: int, cut_a: int, b: int, cut_b: int, c: int, cut_c: int) -> int:
    """Four times the cost charged to a node whose branches have a, b and c leaves."""
    return (
        a * (a - 1) * (cut_b + cut_c - cut_a)
        + b * (b - 1) * (cut_a + cut_c - cut_b)
        + c * (c - 1) * (cut_a + cut_b - cut_c)
    )


@inline
def slot_of(links: I64s, node: int, neighbour: int) -> int:
    return 0 if links[node, 0] == neighbour else 1 if links[node, 1] == neighbour else 2


@helper
def walk(links: I64s, cuts: I64s, joint: int, slot: int, order: I64s, notes: I64s) -> int:
    """List the nodes outside the subtree at `links[joint, slot]`, and return how many there are.

    The joint comes first, and after it each pair of siblings, behind their parent.
    """
    order[0] = joint
    notes[joint, PARENT] = links[joint, slot]
    done, listed = 0, 1
    while done < listed:
        node = order[done]
        done += 1
        for side in range(3):
            child = links[node, side]
            if child >= 0 and child != notes[node, PARENT]:
                notes[child, PARENT] = node
                notes[child, CUT] = cuts[node, side]
                order[listed] = child
                listed += 1
    return listed


@helper
def measure(distances: I64s, totals: I64s, order: I64s, notes: I64s, reach: I64s) -> None:
    """Note each listed branch's size and its reach, the total distance to the unlisted leaves."""
    n = len(distances)
    for node in range(len(notes)):
        notes[node, SIZE] = notes[node, REACH] = 0
    for node in order:
        notes[node, SIZE] = node < n
    # Add up the rows of whichever side has fewer leaves.
    by_listed = len(order) < n
    for leaf in range(n):
        reach[leaf] = 0
    for leaf in range(n):
        if notes[leaf, SIZE] == by_listed:
            for other in range(n):
                reach[other] += distances[leaf, other]
    for place in range(len(order) - 1, 0, -1):
        node = order[place]
        if node < n:
            notes[node, REACH] = totals[node] - reach[node] if by_listed else reach[node]
        notes[notes[node, PARENT], SIZE] += notes[node, SIZE]
        notes[notes[node, PARENT], REACH] += notes[node, REACH]


@helper
def price(order: I64s, notes: I64s, n: int, cut: int) -> int:
    """Note what a transfer to the edge above each node adds to the cost. Return the cheapest."""
    size = n - notes[order[0], SIZE]
    notes[order[1], CHANGE] = notes[order[2], CHANGE] = 0
    best = order[1]
    for place in range(3, len(order)):
        node = order[place]
        sibling = order[place + 1 if place & 1 else place - 1]
        parent = notes[node, PARENT]
        a, cut_a = notes[node, SIZE], notes[node, CUT]
        b, cut_b = notes[sibling, SIZE], notes[sibling, CUT]
        rest, cut_rest = n - size - a - b, notes[parent, CUT] + cut - 2 * notes[parent, REACH]
        old_cut, new_cut = notes[parent, CUT], cut_a + cut - 2 * notes[node, REACH]
        notes[node, CHANGE] = notes[parent, CHANGE] + (
            node_cost(size, cut, a, cut_a, rest + b, new_cut)
            - node_cost(size, cut, rest, cut_rest, a + b, old_cut)
            + node_cost(b, cut_b, rest, cut_rest, a + size, new_cut)
            - node_cost(b, cut_b, a, cut_a, rest + size, old_cut)
        )
        if notes[node, CHANGE] < notes[best, CHANGE]:
            best = node
    return int(best)


@helper
def draw(order: I64s, notes: I64s, best: int, temperature: float, chance: float) -> int:
    """One of the places, each with its Boltzmann weight. `chance` is uniform in [0, 1)."""
    chosen, total = best, 0.0
    # The first two branches end the same edge once the subtree is out.
    for node in order[2:]:
        excess = (notes[node, CHANGE] - notes[best, CHANGE]) / temperature
        if excess < NEGLIGIBLE:
            weight = math.exp(-excess)
            total += weight
            share = weight / total
            if chance < share:
                chosen, chance = node, chance / share
            else:
                chance = (chance - share) / (1.0 - share)
    return int(chosen)


@helper
def connect(links: I64s, cuts: I64s, a: int, slot_a: int, b: int, slot_b: int, cut: int) -> None:
    links[a, slot_a], links[b, slot_b] = b, a
    cuts[a, slot_a] = cuts[b, slot_b] = cut


@helper
def transfer(links: I64s, cuts: I64s, notes: I64s, joint: int, slot: int, target: int) -> None:
    """Move the joint, with the subtree at its `slot`, to the edge above `target`."""
    cut = cuts[joint, slot]
    node = notes[target, PARENT]
    while notes[node, PARENT] != joint:
        parent = notes[node, PARENT]
        joined = notes[node, CUT] + cut - 2 * notes[node, REACH]
        cuts[node, slot_of(links, node, parent)] = joined
        cuts[parent, slot_of(links, parent, node)] = joined
        node = parent
    near = slot_of(links, joint, node)
    far = 3 - slot - near
    other = links[joint, far]
    here, there = slot_of(links, node, joint), slot_of(links, other, joint)
    connect(links, cuts, node, here, other, there, cuts[joint, far])

    parent = notes[target, PARENT]
    here, there = slot_of(links, target, parent), slot_of(links, parent, target)
    joined = notes[target, CUT] + cut - 2 * notes[target, REACH]
    connect(links, cuts, joint, near, target, here, notes[target, CUT])
    connect(links, cuts, joint, far, parent, there, joined)


@kernel
def sweep(
    distances: I64s,
    totals: I64s,
    links: I64s,
    cuts: I64s,
    temperature: float,
    chances: Floats,
    scratch: I64s,
) -> int:
    """Offer each subtree a transfer, and return the change in cost.

    At a temperature of 0 a subtree goes to its best place. `chances` has the shape of `links`.
    """
    n = len(distances)
    notes = np.empty((len(links), 5), np.int64)
    change = 0
    for joint in range(n, len(links)):
        for slot in range(3):
            order = scratch[0, : walk(links, cuts, joint, slot, scratch[0], notes)]
            measure(distances, totals, order, notes, scratch[1])
            target = price(order, notes, n, cuts[joint, slot])
            if temperature > 0:
                target = draw(order, notes, target, temperature, chances[joint, slot])
            if notes[target, PARENT] != joint:
                change += notes[target, CHANGE]
                transfer(links, cuts, notes, joint, slot, target)
    return change
