#pragma once

#include <wick/autograd/backward.h>
#include <wick/autograd/gradcheck.h>
#include <wick/autograd/node.h>
#include <wick/core/grad_mode.h>
