"""Small URDFs, and a test case that runs a scene and returns its recording."""

import json

from harness import KilnTest
from recordings import datasets_of


def link(name, mass=None, at="0 0 0", inertia=(0.01, 0.01, 0.01), shape=None, rpy="0 0 0"):
    """The shape lies where the centre of mass does."""
    origin = f'<origin xyz="{at}" rpy="{rpy}"/>'
    text = f'<link name="{name}">'
    if mass is not None:
        moments = '<inertia ixx="{}" iyy="{}" izz="{}"/>'.format(*inertia)
        text += f'<inertial>{origin}<mass value="{mass}"/>{moments}</inertial>'
    if shape:
        text += f"<collision>{origin}<geometry><{shape}/></geometry></collision>"
    return text + "</link>\n"


def joint(name, kind, parent, child, at="0 0 0", axis="0 1 0", more=""):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{at}"/><axis xyz="{axis}"/>{more}</joint>\n'
    )


def urdf(*elements):
    return '<robot name="test">\n' + "".join(elements) + "</robot>\n"


def slider(mass=2, axis="1 0 0", more="", shape=None):
    parts = link("world"), link("cart", mass, shape=shape)
    return urdf(*parts, joint("rail", "prismatic", "world", "cart", axis=axis, more=more))


def chain(count, kind="continuous", length=0.5, root=link("world")):
    """Rods of 1 kg along x."""
    parts = [root]
    for i in range(count):
        across = length**2 / 12
        parts.append(link(f"rod{i}", 1, f"{length / 2} 0 0", (across / 50, across, across)))
        parent = f"rod{i - 1}" if i else root.split('"')[1]
        parts.append(joint(f"j{i}", kind, parent, f"rod{i}", f"{length if i else 0} 0 0"))
    return urdf(*parts)


class RobotTest(KilnTest):
    def scene(self, robot, **scene):
        return self.write("scene.yaml", json.dumps({"robots": {"r": robot}, **scene}))

    def run_robot(self, robot, **scene):
        """Runs a scene with the robot `r`, and returns every dataset by its path."""
        self.kiln("simulate", self.scene(robot, **scene), "-o", "run.h5")
        return self.recording()

    def recording(self):
        return datasets_of(self.folder / "run.h5")
