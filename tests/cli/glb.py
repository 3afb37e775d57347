"""Reads back a GLB file."""

import json
import struct

import numpy as np


class Glb:
    """The JSON of a GLB file, and its accessors as arrays."""

    def __init__(self, data):
        (size,) = struct.unpack_from("<I", data, 12)
        self.json, self.buffer = json.loads(data[20:20 + size]), data[28 + size:]

    def floats(self, number):
        view = self.json["bufferViews"][self.json["accessors"][number]["bufferView"]]
        return np.frombuffer(self.buffer, "<f4", view["byteLength"] // 4, view["byteOffset"])

    def morphed(self, name):
        """A node's vertices at each key of its animation, with Z up."""
        nodes, animation = self.json["nodes"], self.json["animations"][0]
        number = [node["name"] for node in nodes].index(name)
        (channel,) = [each for each in animation["channels"] if each["target"]["node"] == number]
        (shape,) = self.json["meshes"][nodes[number]["mesh"]]["primitives"]
        targets = np.array([self.floats(target["POSITION"]) for target in shape["targets"]])
        weights = self.floats(animation["samplers"][channel["sampler"]]["output"])
        first = self.floats(shape["attributes"]["POSITION"])
        flat = first + weights.reshape(-1, len(targets)) @ targets
        return flat.reshape(len(flat), -1, 3)[..., [0, 2, 1]] * [1, -1, 1]
