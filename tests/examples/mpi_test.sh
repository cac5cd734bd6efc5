#!/usr/bin/env bash
# mpi_test.sh MPIEXEC PROGRAM: ranks that share one cache give exactly the one-process result.
set -euo pipefail
mpiexec=$1 program=$2
export XDG_CACHE_HOME TREFOIL_CACHE=on
XDG_CACHE_HOME=$(mktemp -d)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT

# For Open MPI: this machine only, through shared memory, with more ranks than cores.
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
if [ "$(id -u)" -eq 0 ]; then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi

# Otherwise the second run would go on improving its code, and add that to the cache.
export TREFOIL_EFFORT=2 TREFOIL_TUNE=off

# 50 columns do not divide among 3 ranks.
run_ranks() { "$mpiexec" -n 3 "$program" --columns 50 --limit 0 | grep -A3 'on 3 ranks'; }
# An entry that is written again gets a new inode.
entries() { find "$XDG_CACHE_HOME/trefoil" -type f -printf '%i %P\n' | sort; }

run_ranks
written=$(entries)
[ -n "$written" ]
run_ranks
diff <(echo "$written") <(entries)
