"""Joins images into one OCI archive: oci_archive.py FILE TAG FOLDER...

Each folder is an image in Docker's format, as `buildah push dir:FOLDER` writes it. buildah can
write the archive itself, but then drops the health check, which Docker reads from either format.
"""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Any

TYPE = "application/vnd.oci.image"


def write(archive: tarfile.TarFile, tag: str, folders: list[Path]) -> None:
    def add(name: str, data: bytes) -> None:
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))

    def blob(kind: str, data: bytes) -> dict[str, Any]:
        digest = hashlib.sha256(data).hexdigest()
        add(f"blobs/sha256/{digest}", data)
        return {"mediaType": f"{TYPE}.{kind}", "digest": f"sha256:{digest}", "size": len(data)}

    def document(kind: str, **fields: object) -> bytes:
        return json.dumps({"schemaVersion": 2, "mediaType": f"{TYPE}.{kind}", **fields}).encode()

    def image(folder: Path) -> dict[str, Any]:
        parts = json.loads((folder / "manifest.json").read_text())
        config, *layers = (
            (folder / it["digest"].removeprefix("sha256:")).read_bytes()
            for it in [parts["config"], *parts["layers"]]
        )
        manifest = document(
            "manifest.v1+json",
            config=blob("config.v1+json", config),
            layers=[blob("layer.v1.tar+gzip", it) for it in layers],
        )
        platform = {key: json.loads(config)[key] for key in ["os", "architecture"]}
        return blob("manifest.v1+json", manifest) | {"platform": platform}

    index = blob("index.v1+json", document("index.v1+json", manifests=[*map(image, folders)]))
    index["annotations"] = {
        "org.opencontainers.image.ref.name": tag,
        "io.containerd.image.name": f"docker.io/library/{tag}",
    }
    add("index.json", document("index.v1+json", manifests=[index]))
    add("oci-layout", b'{"imageLayoutVersion": "1.0.0"}')


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w") as output:
        write(output, sys.argv[2], [*map(Path, sys.argv[3:])])
