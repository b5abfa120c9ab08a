name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The lab takes its control plane from conda-forge with this.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH" && sudo apt-get update
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: browser-tests-node-${{ matrix.node }}
          path: test-results

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm run test:package

  flux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH" && sudo apt-get update
      - uses: fluxcd/flux2/action@v2.8.8
      - uses: helm/kind-action@v1
        with:
          install_only: true
      - name: Start two clusters with Flux
        run: |
          for name in folly offsite; do
            kind create cluster --name "$name" --kubeconfig "$RUNNER_TEMP/kubeconfig" --wait 2m
            flux install --kubeconfig "$RUNNER_TEMP/kubeconfig" --context "kind-$name" \
              --components-extra image-reflector-controller,image-automation-controller,source-watcher
          done
      - name: Run the suite, with its servers on the gateway of kind's network
        run: |
          gateway=$(docker inspect folly-control-plane --format '{{ .NetworkSettings.Networks.kind.Gateway }}')
          npm run test:flux -- --kubeconfig "$RUNNER_TEMP/kubeconfig" --context kind-folly --context kind-offsite --listen "$gateway"

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Check the tag against package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Build the package and the chart
        run: |
          mkdir "$RUNNER_TEMP/release"
          npm pack --pack-destination "$RUNNER_TEMP/release"
          helm package deploy/chart --destination "$RUNNER_TEMP/release"
      - name: Build the image, see it serve, and push it
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --tag "$image" .
          docker run --detach --read-only --tmpfs /tmp --publish 127.0.0.1:3000:3000 "$image" --allow-anonymous
          curl --fail --silent --show-error --retry 30 --retry-delay 1 --retry-all-errors --output /dev/null http://127.0.0.1:3000/
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$image"
      - name: Publish the release
        run: gh release create "$GITHUB_REF_NAME" --generate-notes "$RUNNER_TEMP"/release/*
