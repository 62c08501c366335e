# One job per stage. Each starts with an empty install directory, and finds the rest in the store.
name: cluster
on: workflow_dispatch
permissions:
  contents: read
concurrency: cluster

env:
  STATE: ${{ vars.STATE_URL }} # s3://bucket/prefix
  AWS_ENDPOINT_URL_S3: ${{ vars.STATE_ENDPOINT }} # https://s3.us-south.cloud-object-storage.appdomain.cloud
  AWS_ACCESS_KEY_ID: ${{ secrets.STATE_ACCESS_KEY_ID }}
  AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_SECRET_ACCESS_KEY }}
  INSTALLER_STATE_PASSPHRASE: ${{ secrets.STATE_PASSPHRASE }}
  IC_API_KEY: ${{ secrets.IC_API_KEY }}

# The runners have installer, terraform and one release of openshift-install on PATH.
jobs:
  manifests:
    runs-on: self-hosted
    steps:
      - env:
          INSTALL_CONFIG: ${{ secrets.INSTALL_CONFIG }}
        run: printf '%s\n' "$INSTALL_CONFIG" > "$RUNNER_TEMP/install-config.yaml"
      - run: installer create manifests --dir "$RUNNER_TEMP" --state "$STATE"

  iam:
    needs: manifests
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage iam --dir "$RUNNER_TEMP" --state "$STATE"

  network:
    needs: manifests
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage network --dir "$RUNNER_TEMP" --state "$STATE"

  security:
    needs: network
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage security --dir "$RUNNER_TEMP" --state "$STATE"

  bootstrap:
    needs: [iam, security]
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage bootstrap --dir "$RUNNER_TEMP" --state "$STATE"

  post-bootstrap:
    needs: security
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage post-bootstrap --dir "$RUNNER_TEMP" --state "$STATE"

  cluster:
    needs: [iam, security]
    runs-on: self-hosted
    steps:
      - run: installer create cluster --stage cluster --dir "$RUNNER_TEMP" --state "$STATE"

  finish:
    needs: [bootstrap, post-bootstrap, cluster]
    runs-on: self-hosted
    steps:
      - run: installer wait-for bootstrap-complete --dir "$RUNNER_TEMP" --state "$STATE"
      - run: installer destroy bootstrap --dir "$RUNNER_TEMP" --state "$STATE"
      - run: installer wait-for install-complete --dir "$RUNNER_TEMP" --state "$STATE"
