// The runtime's names for its errors, from driver_types.h of CUDA 13.0. The driver names the same numbers otherwise.

/** From each number on, the names of consecutive errors. */
const NAMES: Record<number, string> = {
  1: `InvalidValue MemoryAllocation InitializationError CudartUnloading ProfilerDisabled
    ProfilerNotInitialized ProfilerAlreadyStarted ProfilerAlreadyStopped InvalidConfiguration`,
  12: 'InvalidPitchValue InvalidSymbol',
  16: `InvalidHostPointer InvalidDevicePointer InvalidTexture InvalidTextureBinding
    InvalidChannelDescriptor InvalidMemcpyDirection AddressOfConstant TextureFetchFailed
    TextureNotBound SynchronizationError InvalidFilterSetting InvalidNormSetting
    MixedDeviceExecution`,
  31: 'NotYetImplemented MemoryValueTooLarge',
  34: 'StubLibrary InsufficientDriver CallRequiresNewerDriver InvalidSurface',
  43: 'DuplicateVariableName DuplicateTextureName DuplicateSurfaceName DevicesUnavailable',
  49: 'IncompatibleDriverContext',
  52: 'MissingConfiguration PriorLaunchFailure',
  65: `LaunchMaxDepthExceeded LaunchFileScopedTex LaunchFileScopedSurf SyncDepthExceeded
    LaunchPendingCountExceeded`,
  98: 'InvalidDeviceFunction',
  100: 'NoDevice InvalidDevice DeviceNotLicensed SoftwareValidityNotEstablished',
  127: 'StartupFailure',
  200: 'InvalidKernelImage DeviceUninitialized',
  205: `MapBufferObjectFailed UnmapBufferObjectFailed ArrayIsMapped AlreadyMapped
    NoKernelImageForDevice AlreadyAcquired NotMapped NotMappedAsArray NotMappedAsPointer
    ECCUncorrectable UnsupportedLimit DeviceAlreadyInUse PeerAccessUnsupported InvalidPtx
    InvalidGraphicsContext NvlinkUncorrectable JitCompilerNotFound UnsupportedPtxVersion
    JitCompilationDisabled UnsupportedExecAffinity UnsupportedDevSideSync Contained`,
  300: 'InvalidSource FileNotFound SharedObjectSymbolNotFound SharedObjectInitFailed OperatingSystem',
  400: 'InvalidResourceHandle IllegalState LossyQuery',
  500: 'SymbolNotFound',
  600: 'NotReady',
  700: `IllegalAddress LaunchOutOfResources LaunchTimeout LaunchIncompatibleTexturing
    PeerAccessAlreadyEnabled PeerAccessNotEnabled`,
  708: `SetOnActiveProcess ContextIsDestroyed Assert TooManyPeers HostMemoryAlreadyRegistered
    HostMemoryNotRegistered HardwareStackError IllegalInstruction MisalignedAddress
    InvalidAddressSpace InvalidPc LaunchFailure CooperativeLaunchTooLarge TensorMemoryLeak`,
  800: `NotPermitted NotSupported SystemNotReady SystemDriverMismatch CompatNotSupportedOnDevice
    MpsConnectionFailed MpsRpcFailure MpsServerNotReady MpsMaxClientsReached
    MpsMaxConnectionsReached MpsClientTerminated CdpNotSupported CdpVersionMismatch`,
  900: `StreamCaptureUnsupported StreamCaptureInvalidated StreamCaptureMerge StreamCaptureUnmatched
    StreamCaptureUnjoined StreamCaptureIsolation StreamCaptureImplicit CapturedEvent
    StreamCaptureWrongThread Timeout GraphExecUpdateFailure ExternalDevice InvalidClusterSize
    FunctionNotLoaded InvalidResourceType InvalidResourceConfiguration`,
  999: 'Unknown',
};

export function runtimeErrorName(status: number): string {
  const [name] = Object.entries(NAMES).flatMap(
    ([first, names]) => names.split(/\s+/)[status - Number(first)] ?? [],
  );
  return name === undefined ? 'an unknown error' : `cudaError${name}`;
}
