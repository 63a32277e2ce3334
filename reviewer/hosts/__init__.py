"""What each host expects on disk, one package per host, behind `Host`."""
