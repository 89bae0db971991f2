// Everything but the optional headers: those in compat/, and mpi.hpp.
#pragma once

#include <myscan/block_scan.hpp>
#include <myscan/execution_policy.hpp>
#include <myscan/offsets.hpp>
#include <myscan/options.hpp>
#include <myscan/recurrence.hpp>
#include <myscan/scan.hpp>
#include <myscan/selection.hpp>
#include <myscan/version.hpp>
#include <myscan/warp_scan.hpp>
#include <myscan/workspace.hpp>
