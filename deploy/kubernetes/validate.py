"""Check manifests without a cluster: against the operator's own schema, and for open ports.

pip install jsonschema pyyaml kubernetes-validate
pip install --no-deps dask-kubernetes
python deploy/kubernetes/validate.py [MANIFEST...]
"""

import sys
from importlib.metadata import distribution
from pathlib import Path

import jsonschema
import kubernetes_validate
import yaml

OPERATOR = "kubernetes.dask.org"
#: The copy under `customresources` has unresolved references.
DEFINITIONS = "dask_kubernetes/operator/deployment/helm/dask-kubernetes-operator/crds"
#: Values that would open a port beyond the cluster.
OPEN_TYPES = ("NodePort", "LoadBalancer")
OPEN_KEYS = ("hostPort", "hostNetwork", "nodePort", "externalIPs")


def nested(value):
    """Every mapping within a document."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from nested(item)


def operator_schema(kind, version):
    path = distribution("dask-kubernetes").locate_file(f"{DEFINITIONS}/{kind.lower()}.yaml")
    versions = yaml.safe_load(path.read_text())["spec"]["versions"]
    (schema,) = (each["schema"]["openAPIV3Schema"] for each in versions if each["name"] == version)
    schema["properties"] |= {"apiVersion": {}, "kind": {}, "metadata": {}}
    for part in list(nested(schema)):
        # The schema lets unknown keys pass, and so a misspelt one.
        if part.get("type") == "object" and "properties" in part:
            part.setdefault("additionalProperties", False)
        if part.get("x-kubernetes-int-or-string"):
            part["type"] = ["integer", "string"]
    return schema


def faults(document):
    group, _, version = document["apiVersion"].rpartition("/")
    if group == OPERATOR:
        validator = jsonschema.Draft4Validator(operator_schema(document["kind"], version))
        for error in validator.iter_errors(document):
            yield f"{error.json_path}: {error.message}"
    else:
        try:
            kubernetes_validate.validate(
                document, kubernetes_validate.latest_version(), strict=True
            )
        except kubernetes_validate.ValidationError as error:
            yield error.message
    for part in nested(document):
        if part.get("type") in OPEN_TYPES or any(part.get(key) for key in OPEN_KEYS):
            yield f"a port is open outside the cluster: {str(part)[:100]}"


def main():
    status = 0
    for path in map(Path, sys.argv[1:] or Path(__file__).parent.glob("*.yaml")):
        for document in yaml.safe_load_all(path.read_text()):
            found = list(faults(document))
            print(f"{path.name}, {document['kind']}:", *found or ["valid"], sep="\n  ")
            status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main())
