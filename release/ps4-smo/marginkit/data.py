"""The data sets of the course. Each is a pair: points X of shape (n, 2), labels y of -1 or +1."""

from random import Random
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .language import _

DataSet = tuple[NDArray[np.float64], NDArray[np.float64]]


def four_points() -> DataSet:
    """Two points a class, few enough to work with by hand."""
    X = np.array([[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0]])
    y = np.array([1.0, 1.0, -1.0, -1.0])
    return X, y


def three_points() -> DataSet:
    """The points of the worked examples with multipliers."""
    return np.array([[1.0, 0.0], [-1.0, 0.0], [3.0, 1.0]]), np.array([1.0, -1.0, 1.0])


def two_clouds(std: float = 0.42) -> DataSet:
    """24 points around (-1.3, -1.0) labelled -1, then 24 around (1.3, 1.0) labelled +1.

    The noise is the same at every call: a larger standard deviation `std` moves each point
    straight away from the centre of its cloud.
    """
    return _clouds(np.array(_NOISE), std)


def held_out_clouds(std: float = 0.42) -> DataSet:
    """500 fresh points from each cloud of `two_clouds`, the same at every call, for testing."""
    # Python promises the stream of `random()` for a given seed, and of none of its other draws.
    uniform, normal = Random(13).random, NormalDist().inv_cdf
    return _clouds(np.reshape([normal(uniform()) for _ in range(2000)], (-1, 2)), std)


def _clouds(noise: NDArray[np.float64], std: float) -> DataSet:
    if not 0 <= std < np.inf:
        raise ValueError(_("std must be a finite number, zero or more; got {std}", std=std))
    y = np.repeat([-1.0, 1.0], len(noise) // 2)
    centres = np.outer(y, [1.3, 1.0])
    return centres + std * noise, y


# Standard-normal draws of np.random.default_rng(13). They are written out because NumPy does not
# promise the same stream in every version, and the course's figures depend on these very points.
_NOISE = (
    (1.8267565599574231, -3.0783319101980338),
    (0.9580639753088469, 0.06963722766094482),
    (1.3182500241810684, 0.385629249998389),
    (1.8272586275861753, 0.0317437591517664),
    (-0.5162294444924808, 0.5804849213397179),
    (0.43210686133773885, -0.35683935740335093),
    (-0.24730382198818454, 0.7194406781853278),
    (0.7043159938619936, -0.4939342302351804),
    (-0.3677137240199963, -1.8067903895865323),
    (1.6792074674884705, -0.2242908783928769),
    (1.337277430495411, 0.4174655938071864),
    (1.9439627746249157, 1.537109976128164),
    (0.318298439352904, 1.480763419858435),
    (-0.9501235216099734, 1.2586181429890126),
    (-1.4804236275921896, 0.3432363675742628),
    (1.064876469210243, 0.22363214164877185),
    (-0.3671374972389881, -0.8055600446794365),
    (-0.3428000151424468, 1.051125142503177),
    (0.8908394462458891, -0.2621314629648405),
    (-1.2460043473128628, 0.6739972418852872),
    (-1.4498739364757562, -0.530854904621622),
    (-0.7348283771922636, 0.7432652102376149),
    (0.23594974138056524, 0.46185473227162593),
    (0.27240791046479607, -0.6779301162200867),
    (0.535475983047878, 1.4124603684044394),
    (-0.03677124294459777, 0.6335944644542391),
    (-0.125903192963739, 1.0285554273542712),
    (0.6666366521512817, 0.8758194707912133),
    (0.3484229955590589, 1.6400038821107275),
    (-0.3611505786282483, -0.33416607721805125),
    (-0.5918599835407998, 0.610962701968474),
    (-0.6224002707066544, -0.6445326365001358),
    (0.7274748296203505, 1.1620957720506857),
    (0.5743514885621694, -2.683103555466855),
    (-0.9536324496718003, -1.07348948063148),
    (-1.2075111797268347, -0.4077676482371872),
    (1.8175432337026303, -0.3073985537659124),
    (-0.7354457743627153, 0.6988227448389438),
    (0.06917172943950622, 0.12068112866070582),
    (-0.6866741120790538, -0.0015044670379158913),
    (0.43453717981416906, -1.9113065771604514),
    (-1.610224331010523, 1.0845605588518257),
    (0.8430045749240583, -0.5066567175591229),
    (-1.020203904417219, -0.18554662570969443),
    (-1.1936522904412012, -0.3400969906062227),
    (1.651100423975727, 0.1320718435065325),
    (1.1662884363547947, -0.22262052870934315),
    (0.3694155619109898, 1.3858304929992982),
)
