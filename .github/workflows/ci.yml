# Calls the same script as a developer does. This file is linted, but has not run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      full:
        description: Also build all that needs a GPU, and check the other toolkits
        type: boolean

permissions:
  contents: read

jobs:
  without-gpu:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install the build tools and the CUDA toolkit
        run: |
          apt-get update -qq
          apt-get install -y -qq build-essential bzip2 ca-certificates cmake curl git python3-pip python3-venv
          curl -fsSLO https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i cuda-keyring_1.1-1_all.deb
          apt-get update -qq
          apt-get install -y -qq cuda-compiler-13-0 cuda-libraries-dev-13-0 cuda-nvtx-13-0
          echo /usr/local/cuda/bin >>"$GITHUB_PATH"
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Check
        run: .ci/run ${{ inputs.full && '--full' || '' }}
