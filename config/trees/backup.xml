<root BTCPP_format="4">
  <!-- The same two leaves under Fallback, and then under ReactiveFallback. -->
  <BehaviorTree ID="Backup">
    <Sequence>
      <WaitUntil name="Outage"><Inverter><Condition ID="IsPrimaryServiceOnline"/></Inverter></WaitUntil>
      <!-- espalier:ignore missed-recovery This half is here to show the missed recovery. -->
      <Fallback name="StaysOnBackup">
        <Condition ID="IsPrimaryServiceOnline"/>
        <Action ID="UseBackupService" name="FirstBackup"/>
      </Fallback>
      <WaitUntil name="Outage"><Inverter><Condition ID="IsPrimaryServiceOnline"/></Inverter></WaitUntil>
      <ReactiveFallback name="SwitchesBack">
        <Condition ID="IsPrimaryServiceOnline"/>
        <Action ID="UseBackupService"/>
      </ReactiveFallback>
    </Sequence>
  </BehaviorTree>
</root>
