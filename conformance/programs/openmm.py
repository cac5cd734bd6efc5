"""OpenMM's OpenCL platform gives the forces and the motion of its reference platform."""

from functools import partial
from typing import Any

import openmm  # type: ignore[import]
from openmm import app, unit

from .checks import main, require_close

STEPS = 10


def simulate(system: Any, positions: Any, platform: str, **properties: str) -> tuple[Any, ...]:
    """Gives the first energy and forces, and the velocities after some steps."""
    integrator = openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform),
                             properties)
    context.setPositions(positions)
    context.applyConstraints(1e-6)
    first = context.getState(getEnergy=True, getForces=True)
    integrator.step(STEPS)
    velocities = context.getState(getVelocities=True).getVelocities(asNumpy=True)
    return tuple(quantity.value_in_unit_system(unit.md_unit_system) for quantity in
                 (first.getPotentialEnergy(), first.getForces(asNumpy=True), velocities))


def water(precision: str, **options: Any) -> None:
    field = app.ForceField("tip3p.xml")
    model = app.Modeller(app.Topology(), [])
    model.addSolvent(field, boxSize=openmm.Vec3(1.9, 1.9, 1.9))
    system = field.createSystem(model.topology, nonbondedCutoff=0.9, **options)
    for got, expected in zip(simulate(system, model.positions, "OpenCL", Precision=precision),
                             simulate(system, model.positions, "Reference")):
        require_close(got, expected, 2e-3)


main({
    "ewald-single": partial(water, "single", nonbondedMethod=app.PME),
    "cutoff-mixed": partial(water, "mixed", nonbondedMethod=app.CutoffPeriodic),
    "flexible-double": partial(water, "double", nonbondedMethod=app.NoCutoff, rigidWater=False),
})
