// The systems: one line for each folder of simulate/systems/. Hooks, stages, channels and the arrays
// of a checkpoint all follow this order.
KILN_SYSTEM(character)
KILN_SYSTEM(vehicle)
KILN_SYSTEM(contact_report)
KILN_SYSTEM(joints)
KILN_SYSTEM(event)
KILN_SYSTEM(sensor)
KILN_SYSTEM(articulation)
KILN_SYSTEM(query)
KILN_SYSTEM(destruction)
KILN_SYSTEM(plugin)
KILN_SYSTEM(deformable)
