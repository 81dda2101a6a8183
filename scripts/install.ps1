# Helm's install and update hook on Windows. It does what scripts/install does, with the same variables.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
Set-Location (Split-Path $PSScriptRoot)

$version = (Select-String -Path plugin.yaml -Pattern '^version: *"([^"]*)"').Matches[0].Groups[1].Value
$arch = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'arm64' } else { 'amd64' }
$archive = "diff2-$version-windows-$arch.tgz"
$from = $env:HELM_DIFF_RELEASE_URL
if (-not $from) { $from = "https://github.com/helm-diff2/helm-diff2/releases/download/v$version" }

function Get-Release($work) {
    try { Invoke-WebRequest -UseBasicParsing "$from/$archive" -OutFile "$work/$archive" } catch { return $false }
    Invoke-WebRequest -UseBasicParsing "$from/checksums.txt" -OutFile "$work/checksums.txt"
    # Started from PowerShell 7, Windows PowerShell inherits a module path on which it cannot find Get-FileHash.
    $bytes = [IO.File]::ReadAllBytes((Resolve-Path "$work/$archive").ProviderPath)
    $got = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($bytes)).Replace('-', '').ToLower()
    if ((Get-Content "$work/checksums.txt") -notcontains "$got  $archive") {
        throw "helm-diff2: the checksum of $archive is wrong, so it was not installed; try again"
    }
    tar -xzf "$work/$archive" -C $work diff2.exe
    if ($LASTEXITCODE) { throw "helm-diff2: cannot unpack $archive" }
    Move-Item -Force "$work/diff2.exe" bin/diff2.exe
    return $true
}

$work = "bin/.download.$PID"
New-Item -ItemType Directory -Force $work | Out-Null
try {
    $checkout = $env:HELM_PLUGIN_DIR -and (Get-Item $env:HELM_PLUGIN_DIR).LinkType
    if ($env:HELM_DIFF_BUILD -eq 'true' -or $checkout -or -not (Get-Release $work)) {
        if (-not (Get-Command go -ErrorAction SilentlyContinue)) {
            throw "helm-diff2: $from has no $archive, and building needs Go: https://go.dev/dl"
        }
        $env:CGO_ENABLED = '0'
        go build -ldflags '-s -w' -o bin/diff2.exe .
        if ($LASTEXITCODE) { throw 'helm-diff2: the build failed' }
    }
} finally { Remove-Item -Recurse -Force $work }

if ($env:HELM_PLUGINS -and (Test-Path "$($env:HELM_PLUGINS.Split(';')[0])/helm-diff2-as-diff/plugin.yaml")) {
    bin/diff2.exe backend install
    exit $LASTEXITCODE
}
