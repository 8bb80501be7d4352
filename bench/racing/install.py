"""Installs packages by name under the work folder, once, without root."""

from pathlib import Path

from racing.shell import log, require, run, staged


def conda_programs(work_dir: Path, *packages: str) -> Path:
    """Returns the bin folder of an environment that holds these conda-forge packages."""
    prefix = work_dir / "peers" / packages[0]
    # An environment records its own path, so it cannot be built aside and renamed.
    finished = prefix / ".installed"
    if not finished.exists():
        require("micromamba", f"install {packages[0]} from conda-forge")
        log(f"installing {packages[0]}")
        channel = ("--override-channels", "--channel", "conda-forge")
        run("micromamba", "create", "--yes", "--prefix", prefix, *channel, *packages)
        finished.touch()
    return prefix / "bin"


def spark_programs(work_dir: Path) -> Path:
    """Spark, whose jars hold Hadoop too, and a JDK."""
    return conda_programs(work_dir, "pyspark", "openjdk=21")


def npm_module(work_dir: Path, package: str) -> Path:
    """Returns the folder of an npm package."""
    prefix = work_dir / "peers" / package
    if not prefix.exists():
        require("npm", f"install {package}")
        log(f"installing {package}")
        with staged(prefix) as draft:
            run("npm", "install", "--ignore-scripts", "--prefix", draft, package)
    return prefix / "node_modules" / package


def unpack_debian_package(package: str, folder: Path) -> None:
    """Puts a Debian package's files under `folder`, as if that were the root."""
    for program in ("apt-get", "dpkg-deb"):
        require(program, f"fetch Debian's {package}")
    log(f"fetching {package}")
    run("apt-get", "download", package, cwd=folder)
    run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
