#pragma once

#include <wick/dispatch/op.h>
