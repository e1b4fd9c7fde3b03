<root BTCPP_format="4">
  <!-- The same two leaves under Fallback, and then under ReactiveFallback. -->
  <BehaviorTree ID="Backup">
    <Sequence>
      <SubTree ID="WaitForOutage"/>
      <!-- espalier:ignore missed-recovery This half is here to show the missed recovery. -->
      <Fallback name="StaysOnBackup">
        <Condition ID="IsPrimaryServiceOnline"/>
        <Action ID="UseBackupService" name="FirstBackup"/>
      </Fallback>
      <SubTree ID="WaitForOutage"/>
      <ReactiveFallback name="SwitchesBack">
        <Condition ID="IsPrimaryServiceOnline"/>
        <Action ID="UseBackupService"/>
      </ReactiveFallback>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="WaitForOutage">
    <Inverter>
      <KeepRunningUntilFailure><Condition ID="IsPrimaryServiceOnline"/></KeepRunningUntilFailure>
    </Inverter>
  </BehaviorTree>
</root>
