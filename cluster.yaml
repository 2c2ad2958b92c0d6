# An autoscaling Ray cluster on AWS. docs/how-to/run-on-aws.md goes from this file to a running job.
# It is checked against Ray's schema, and has not been launched on a real cloud.
cluster_name: hyperpact
max_workers: 8
idle_timeout_minutes: 5
auth_mode: token

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false # Idle nodes are terminated, so their disks cost nothing.

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # It runs the jobs' drivers and no actors.
    node_config:
      InstanceType: m7i.xlarge
      # Without this, Ray makes a role with full access to EC2 and S3. Workers get no role.
      IamInstanceProfile: {Name: hyperpact-head}
      # Put the group from cluster-account.yaml here. Without one, Ray opens SSH to the world.
      SecurityGroupIds: &groups [sg-REPLACE-ME]
      ImageId: &image resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disks
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 50, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}
  worker:
    min_workers: 0
    max_workers: 8
    resources: {} # Ray fills in the CPUs and memory of the instance type.
    node_config:
      InstanceType: c7a.2xlarge
      SecurityGroupIds: *groups
      ImageId: *image
      MetadataOptions: *metadata
      BlockDeviceMappings: *disks

file_mounts:
  ~/hyperpact/dist: ./dist
  ~/hyperpact/constraints.txt: ./constraints.txt

setup_commands:
  - cloud-init status --wait || true
  - sudo apt-get update && sudo apt-get -o DPkg::Lock::Timeout=600 install --yes python3-venv
  - python3 -m venv ~/venv
  - grep -q venv/bin ~/.bashrc || echo 'export PATH="$HOME/venv/bin:$PATH"' >> ~/.bashrc
  # Earlier wheels stay in dist on the head, so take the one built last. It may have the old version number.
  - >-
    wheel=$(ls -t ~/hyperpact/dist/hyperpact-*.whl | head -n 1) &&
    ~/venv/bin/pip install --constraint ~/hyperpact/constraints.txt 'ray[default]' "$wheel" &&
    ~/venv/bin/pip install --force-reinstall --no-deps "$wheel"
head_setup_commands:
  - ~/venv/bin/pip install boto3
  - mkdir -p ~/results # A job's own folder is deleted when it ends.
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
