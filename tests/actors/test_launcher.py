"""The files for Ray's launcher on AWS. No cloud is contacted."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def config():
    """With Ray's defaults filled in, since they are what would open the cluster."""
    return prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))


@pytest.fixture(scope="module")
def account():
    return yaml.safe_load((ROOT / "cluster-account.yaml").read_text())


def test_it_follows_rays_schema_and_scales_to_no_workers(config):
    validate_config(config)
    worker = config["available_node_types"]["worker"]
    assert worker["min_workers"] == 0 < worker["max_workers"] and config["idle_timeout_minutes"] <= 10


def test_no_port_is_open_to_the_world(config, account):
    assert all(kind["node_config"]["SecurityGroupIds"] for kind in config["available_node_types"].values())
    assert "0.0.0.0" not in repr(config) + repr(account)
    allowed = account["Parameters"]["YourAddresses"]["AllowedPattern"]
    assert re.fullmatch(allowed, "203.0.113.7/32") and not re.fullmatch(allowed, "0.0.0.0/0")


def test_only_the_head_has_a_role_and_it_changes_only_its_own_cluster(config, account):
    head, worker = (config["available_node_types"][kind]["node_config"] for kind in ("head", "worker"))
    resources = {name: resource["Properties"] for name, resource in account["Resources"].items()}
    assert head["IamInstanceProfile"] == {"Name": resources["HeadProfile"]["InstanceProfileName"]}
    assert "IamInstanceProfile" not in worker
    (policy,) = resources["HeadRole"]["Policies"]
    for statement in policy["PolicyDocument"]["Statement"]:
        assert "*" not in "".join(statement["Action"])
        assert statement["Resource"] != "*" or all(":Describe" in action for action in statement["Action"])
        if "ec2:TerminateInstances" in statement["Action"]:
            own = {"aws:ResourceTag/ray-cluster-name": config["cluster_name"]}
            assert statement["Condition"] == {"StringEquals": own}


def test_every_node_installs_the_wheel_and_the_tested_ray(config):
    assert config["file_mounts"]["~/hyperpact/dist"] == "./dist"
    for commands in (config["head_setup_commands"], config["worker_setup_commands"]):
        assert any("constraints.txt" in command and "dist/hyperpact-*.whl" in command for command in commands)
        assert not any("ray-wheels/latest" in command for command in commands)


def write_wheel(folder, name, version):
    file, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(file, "w") as wheel:
        wheel.writestr(f"{name}.txt", version)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return file


def test_of_the_wheels_left_on_the_head_the_one_built_last_is_installed(config, tmp_path):
    dist, pip = tmp_path / "hyperpact" / "dist", tmp_path / "venv" / "bin" / "pip"
    dist.mkdir(parents=True)
    pip.parent.mkdir(parents=True)
    offline = "--no-index --find-links ~ --upgrade --target ~/site"
    pip.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pip "$@" {offline}\n')
    pip.chmod(0o700)
    write_wheel(tmp_path, "ray", "1")
    (dist.parent / "constraints.txt").write_text("ray==1")
    for day, version in enumerate(["0.1.0", "0.3.0", "0.2.0"], 1):
        os.utime(write_wheel(dist, "hyperpact", version), (86400 * day,) * 2)
    for command in config["head_setup_commands"]:
        if ".whl" in command:
            subprocess.run(["bash", "-c", command], env={"HOME": tmp_path, "PATH": os.defpath}, check=True)
    assert (tmp_path / "site" / "hyperpact.txt").read_text() == "0.2.0"
