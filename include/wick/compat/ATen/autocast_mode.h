#pragma once

#include <ATen/ATen.h>
#include <wick/autocast.h>
