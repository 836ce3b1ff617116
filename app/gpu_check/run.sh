#!/bin/sh
# Runs the jobs beside this script on this machine's first NVIDIA card. Carry results.tar.gz back to where the folder
# was packed, put it in that folder, and run: scripts/gpu-check compare FOLDER
set -eu
cd "$(dirname "$0")"
rm -rf results results.tar.gz
./leeway-cuda-runner --sample "$(sed -n 's/.*"sample_size": *\([0-9]*\).*/\1/p' cases.json)" jobs results
if [ -d instructions ]; then
    ./leeway-cuda-runner instructions results/instructions
fi
nvidia-smi --query-gpu=driver_version --format=csv,noheader --id=0 >results/driver.txt 2>/dev/null || rm results/driver.txt
tar -czf results.tar.gz --owner=0 --group=0 results
echo "wrote $PWD/results.tar.gz"
