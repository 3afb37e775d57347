// All of kiln's public interface. Link with kiln::kiln.
#pragma once

#include <kiln/asset.h>
#include <kiln/error.h>
#include <kiln/immediate.h>
#include <kiln/scene.h>
#include <kiln/world.h>
